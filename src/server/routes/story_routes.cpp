#include <boost/json.hpp>
#include <fmt/core.h>

#include "house/preview.hpp"
#include "house/world_plan.hpp"
#include "routes/route.hpp"

namespace troupe::server {
namespace {

/// A story that is given in the body, or else the one in the server's files.
Edition candidate_of(const Exchange& exchange) {
  const Options& options = exchange.house.options;
  if (!exchange.has("source") && !exchange.has("json")) return StoryFiles(options).read();
  if (!exchange.flag("dry_run")) {
    throw bad_request(
        "a story in the body is only for a dry run, since a restart would lose it; save it over the server's story "
        "file");
  }
  // Text from a request must not reach the server's files.
  const auto no_includes = [](const std::filesystem::path&) { return std::optional<std::string>(); };
  Story story = exchange.has("source")
                    ? Story::from_source(exchange.text("source"), "story.ink", {.resolver = no_includes})
                    : Story::from_json(exchange.text("json"));
  check_story(story, options);
  return {std::move(story)};
}

Task<HttpResponse> read_story(Exchange& exchange) {
  const Story& story = exchange.house.story();
  boost::json::object body = exchange.house.story_status();
  body["name"] = exchange.house.options.story.filename().string();
  body["knots"] = boost::json::value_from(story.knots());
  body["variables"] = boost::json::value_from(story.variables());
  co_return json_response(body);
}

Task<HttpResponse> swap_story(Exchange& exchange) {
  House& house = exchange.house;
  Edition edition = candidate_of(exchange);
  const StoryPreview preview = co_await preview_stored(house, edition.story);
  const bool swaps = !exchange.flag("dry_run");
  if (swaps && preview.unresumable > 0 && house.options.recover_at.empty() && !exchange.flag("force")) {
    throw Refusal(409, "unresumable",
                  fmt::format("{} flows could not go on in this story; 'dry_run' says where, and 'force' swaps anyway",
                              preview.unresumable));
  }
  if (swaps) co_await house.publish(std::move(edition));
  const boost::json::object body{{"flows", preview.flows},
                                 {"approximate", preview.approximate},
                                 {"unresumable", preview.unresumable},
                                 {"unresumable_by_knot", boost::json::value_from(preview.unresumable_by_knot)},
                                 {"losses", boost::json::value_from(preview.losses)},
                                 {"swapped", swaps}};
  co_return json_response(body);
}

}  // namespace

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
