#include <boost/json.hpp>
#include <fmt/core.h>

#include "route.hpp"

namespace troupe::server {
namespace {

/// How many saves a dry run reads before it lets other requests run.
constexpr std::int64_t survey_page = 64;
constexpr std::size_t most_listed_losses = 100;

/// What a story would make of everything that is stored.
class Survey {
public:
  Survey(House& house, Story story) : house_(house), story_(std::move(story)) {}

  Task<> run() {
    Store& store = *house_.store;
    for (std::vector<std::string> worlds = store.worlds("", 1); !worlds.empty(); worlds = store.worlds(worlds[0], 1)) {
      co_await add_world(worlds[0]);
      std::vector<FlowSummary> page;
      do {
        co_await house_.loop.pause();
        page = store.flows(worlds[0], page.empty() ? 0 : page.back().flow, survey_page);
        for (const FlowSummary& flow : page) {
          if (const std::optional<FlowState> state = store.state(flow.flow)) add_flow(state->save.json);
        }
      } while (std::ssize(page) == survey_page);
    }
  }

  [[nodiscard]] std::uint64_t unresumable() const { return unresumable_; }
  [[nodiscard]] boost::json::object to_json() const {
    return {{"flows", flows_},
            {"approximate", approximate_},
            {"unresumable", unresumable_},
            {"unresumable_by_knot", boost::json::value_from(by_knot_)},
            {"losses", boost::json::value_from(losses_)}};
  }

private:
  Task<> add_world(std::string name) {
    std::vector<std::string> saves;
    for (auto& entry : house_.store->entries(name)) saves.push_back(std::move(entry.second.json));
    const World scratch = plan_world(house_.runtime, story_, house_.options).start();
    Future<LoadResult> loaded = scratch.load_entries(std::move(saves));
    scratch.stop();
    note_losses(co_await house_.loop.answer(std::move(loaded)));
  }

  void add_flow(const std::string& save) {
    LoadResult loaded = preview_load(story_, save, {}, house_.options.policy);
    ++flows_;
    for (const FlowReport& flow : std::exchange(loaded.report.flows, {})) {
      approximate_ += flow.approximate ? 1 : 0;
      if (flow.resumed) continue;
      ++unresumable_;
      ++by_knot_[flow.knot];
    }
    note_losses(loaded);
  }

  void note_losses(const LoadResult& loaded) {
    for (const std::string& loss : loaded.losses()) {
      if (losses_.size() < most_listed_losses || losses_.contains(loss)) ++losses_[loss];
    }
  }

  House& house_;
  Story story_;
  std::uint64_t flows_ = 0;
  std::uint64_t approximate_ = 0;
  std::uint64_t unresumable_ = 0;
  std::map<std::string, std::uint64_t> by_knot_;
  std::map<std::string, std::uint64_t> losses_;
};

Story candidate_of(const Exchange& exchange) {
  if ((exchange.has("source") || exchange.has("json")) && !exchange.flag("dry_run")) {
    throw bad_request(
        "a story in the body is only for a dry run, since a restart would lose it; save it over the server's story file");
  }
  // Text from a request must not reach the server's files.
  const auto no_includes = [](const std::filesystem::path&) { return std::optional<std::string>(); };
  if (exchange.has("source")) return Story::from_source(exchange.text("source"), "story.ink", {.resolver = no_includes});
  if (exchange.has("json")) return Story::from_json(exchange.text("json"));
  return StoryFiles(exchange.house.options.story).read();
}

Task<HttpResponse> read_story(Exchange& exchange) {
  const Story& story = exchange.house.story();
  boost::json::object body = exchange.edition.to_json();
  body["name"] = exchange.house.options.story.filename().string();
  body["knots"] = boost::json::value_from(story.knots());
  body["variables"] = boost::json::value_from(story.variables());
  co_return json_response(body);
}

Task<HttpResponse> swap_story(Exchange& exchange) {
  House& house = exchange.house;
  const Story story = candidate_of(exchange);
  check_story(story, house.options);
  Survey survey(house, story);
  co_await survey.run();
  const bool swaps = !exchange.flag("dry_run");
  if (swaps && survey.unresumable() > 0 && house.options.recover_at.empty() && !exchange.flag("force")) {
    throw Refusal(409, "unresumable",
                  fmt::format("{} flows could not go on in this story; 'dry_run' says where, and 'force' swaps anyway",
                              survey.unresumable()));
  }
  if (swaps) co_await publish_story(house, exchange.edition, story);
  boost::json::object body = survey.to_json();
  body["swapped"] = swaps;
  co_return json_response(body);
}

}  // namespace

boost::json::object Edition::to_json() const {
  return {{"version", number}, {"error", error.empty() ? boost::json::value() : boost::json::value(error)}};
}

Task<> publish_story(House& house, Edition& edition, Story story) {
  const House::Visit visit = co_await house.enter_alone();
  co_await house.replace_story(std::move(story));
  ++edition.number;
  edition.error.clear();
  log(Level::Info, "story_swapped", {{"version", edition.number}});
  house.audience.announce_to_all();
}

std::vector<Route> story_routes() {
  // clang-format off
  return {
      {"GET", "/v1/story", "read_story", Access::Admin, read_story,
       "Describe the story, and any error that kept an edit of it out.", "Story"},
      {"POST", "/v1/story", "swap_story", Access::Admin, swap_story,
       "Try the story's file, as it is now, on every stored flow, and then serve it.", "Survey",
       {{"dry_run", "boolean", "Only report."},
        {"force", "boolean", "Swap even if some flows cannot go on."},
        {"source", "string", "For a dry run: ink source to try instead, which may include only troupe.ink."},
        {"json", "string", "For a dry run: compiled JSON to try instead."}}, false},
  };
  // clang-format on
}

}  // namespace troupe::server
