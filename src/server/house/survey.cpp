#include "house/survey.hpp"

#include "house/world_plan.hpp"

namespace troupe::server {
namespace {

/// How many saves it reads before it lets other requests run.
constexpr std::int64_t survey_page = 64;
constexpr std::size_t most_listed_losses = 100;

void note_losses(Survey& survey, const LoadResult& loaded) {
  for (const std::string& loss : loaded.losses()) {
    if (survey.losses.size() < most_listed_losses || survey.losses.contains(loss)) ++survey.losses[loss];
  }
}

void note_flow(Survey& survey, LoadResult loaded) {
  ++survey.flows;
  for (const FlowReport& flow : std::exchange(loaded.report.flows, {})) {
    survey.approximate += flow.approximate ? 1 : 0;
    if (flow.resumed) continue;
    ++survey.unresumable;
    ++survey.unresumable_by_knot[flow.knot];
  }
  note_losses(survey, loaded);
}

Future<LoadResult> preview_entries(House& house, const Story& story, const std::string& world) {
  std::vector<std::string> saves;
  for (auto& entry : house.store->entries(world)) saves.push_back(std::move(entry.second.json));
  const World scratch = plan_world(house.runtime, story, house.options).start();
  Future<LoadResult> loaded = scratch.load_entries(std::move(saves));
  scratch.stop();
  return loaded;
}

}  // namespace

Task<Survey> survey_stored(House& house, Story story) {
  Survey survey;
  Store& store = *house.store;
  for (std::vector<std::string> worlds = store.worlds("", 1); !worlds.empty(); worlds = store.worlds(worlds[0], 1)) {
    note_losses(survey, co_await house.loop.answer(preview_entries(house, story, worlds[0])));
    std::vector<FlowSummary> page;
    do {
      co_await house.loop.pause();
      page = store.flows(worlds[0], page.empty() ? 0 : page.back().flow, survey_page);
      for (const FlowSummary& flow : page) {
        if (const std::optional<FlowState> state = store.state(flow.flow))
          note_flow(survey, preview_load(story, state->save.json, {}, house.options.policy));
      }
    } while (std::ssize(page) == survey_page);
  }
  co_return survey;
}

}  // namespace troupe::server
