#include "support.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

#include <troupe/timer.hpp>

namespace troupe::fuzz {
namespace {

/// Loads a flow's own save, which must lose nothing, and saves it again.
std::string saved_again(DirectFlow& flow, const std::string& saved) {
  // Without its handles: a damaged save may hold some of kinds that the world lacks.
  LoadResult loaded{flow.load_flow_state(saved).report};
  // A flow that an earlier load stranded says so at each load.
  if (!loaded.report.carried.empty()) loaded.report.flows.clear();
  const std::vector<std::string> losses = loaded.losses();
  if (losses.empty()) return flow.save_flow_state(Recipes::Omit).json;
  fmt::print(stderr, "{}\nlost\n{}\n", saved, losses.front());
  std::abort();
}

void check_round_trip(DirectFlow& flow) {
  std::string saved = flow.save_flow_state(Recipes::Omit).json;
  // What a flow carries takes some loads to settle. It sheds the tables that it shared with other flows, and a count
  // that had a rival in them can then find its place.
  int loads = saved.find(R"("carried":)") == std::string::npos ? 1 : 5;
  std::string again = saved_again(flow, saved);
  while (again != saved && --loads > 0) {
    saved = std::move(again);
    again = saved_again(flow, saved);
  }
  if (again == saved) return;
  fmt::print(stderr, "{}\nbecame\n{}\n", saved, again);
  std::abort();
}

}  // namespace

std::vector<std::filesystem::path> test_stories() {
  std::vector<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(TROUPE_TESTS_DIR)) {
    if (entry.path().extension() == ".ink") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

DirectWorld world_for(const Story& story) {
  const Limits small{.step_jumps = 2'000,
                     .call_depth = 50,
                     .string_bytes = 10'000,
                     .output_bytes = 100'000,
                     .stack_values = 10'000,
                     .collection_items = 1'000,
                     .collection_depth = 20};
  return direct(story).limits(small).seed(1).kind(Timer{}).async("ask").async("haggle").fallback().start();
}

bool step(DirectFlow& flow, std::size_t draw) {
  const Turn last = flow.last_turn();
  const Pace pace = draw % 3 == 0 ? Pace::Turn : Pace::Line;
  if (last.ended()) return false;
  if (last.call) {
    flow.resolve(*last.call, 1, pace);
  } else if (last.status == Status::Choosing) {
    flow.choose(draw % last.choices.size(), pace);
  } else {
    flow.advance(pace);
  }
  return true;
}

void play(DirectFlow& flow, std::size_t draw) {
  constexpr std::size_t most_steps = 8;
  for (std::size_t steps = 0; steps < most_steps; ++steps) {
    check_round_trip(flow);
    if (!step(flow, draw + steps)) return;
  }
}

void play(const Story& story, std::size_t draw) {
  if (auto flow = unless_refused([&] { return world_for(story).spawn(); })) play(*flow, draw);
}

}  // namespace troupe::fuzz
