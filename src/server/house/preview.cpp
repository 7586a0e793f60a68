#include "house/preview.hpp"

#include "house/world_plan.hpp"

namespace troupe::server {
namespace {

/// How many saves it reads before it lets other requests run.
constexpr std::int64_t preview_page = 64;
constexpr std::size_t most_listed_losses = 100;

void note_losses(StoryPreview& preview, const LoadResult& loaded) {
  for (const std::string& loss : loaded.losses()) {
    if (preview.losses.size() < most_listed_losses || preview.losses.contains(loss)) ++preview.losses[loss];
  }
}

void note_flow(StoryPreview& preview, LoadResult loaded) {
  ++preview.flows;
  for (const FlowReport& flow : std::exchange(loaded.report.flows, {})) {
    preview.approximate += flow.approximate ? 1 : 0;
    if (flow.resumed) continue;
    ++preview.unresumable;
    ++preview.unresumable_by_knot[flow.knot];
  }
  note_losses(preview, loaded);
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

Task<StoryPreview> preview_stored(House& house, Story story) {
  StoryPreview preview;
  Store& store = *house.store;
  for (std::vector<std::string> worlds = store.worlds("", 1); !worlds.empty(); worlds = store.worlds(worlds[0], 1)) {
    note_losses(preview, co_await house.loop.answer(preview_entries(house, story, worlds[0])));
    std::vector<FlowSummary> page;
    do {
      co_await house.loop.pause();
      page = store.flows(worlds[0], page.empty() ? 0 : page.back().flow, preview_page);
      for (const FlowSummary& flow : page) {
        if (const std::optional<FlowState> state = store.state(flow.flow))
          note_flow(preview, preview_load(story, state->save.json, {}, house.options.policy));
      }
    } while (std::ssize(page) == preview_page);
  }
  co_return preview;
}

}  // namespace troupe::server
