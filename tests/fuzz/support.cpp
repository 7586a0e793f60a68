#include "support.hpp"

#include <algorithm>
#include <cstdlib>

#include <boost/json/parse.hpp>
#include <fmt/core.h>

#include <troupe/timer.hpp>

namespace troupe::fuzz {
namespace {

/// The flows of one load share the tables of earlier stories, and one that is loaded alone keeps only its part.
boost::json::value without_earlier_tables(const std::string& save) {
  boost::json::parse_options options;
  options.max_depth = 1000;
  boost::json::value all = boost::json::parse(save, {}, options);
  all.as_object().erase("earlier");
  return all;
}

void check_round_trip(DirectFlow& flow) {
  const std::string saved = flow.save_flow_state(Recipes::Omit).json;
  // Without its handles: a damaged save may hold some of kinds that the world lacks.
  LoadResult loaded{flow.load_flow_state(saved).report};
  // A flow that an earlier load stranded says so at each load.
  if (!loaded.report.carried.empty()) loaded.report.flows.clear();
  const std::vector<std::string> losses = loaded.losses();
  // A damaged save can give one id two meanings, so that only a second load finds a home for what the first carried.
  if (losses.empty() && !loaded.report.restored.empty()) return;
  const std::string again = flow.save_flow_state(Recipes::Omit).json;
  if (losses.empty() && (again == saved || without_earlier_tables(again) == without_earlier_tables(saved))) return;
  fmt::print(stderr, "{}\nbecame\n{}\n{}\n", saved, again, losses.empty() ? "" : losses.front());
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
