// Times one flow's save and restore, and the save of a large world beside a flow that keeps stepping.
// Prints one JSON object, which targets.py judges.

#include <algorithm>
#include <chrono>

#include <fmt/core.h>

#include <troupe/troupe.hpp>

namespace {

using namespace troupe;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

/// Ten turns, with the picks of `troupe bench`.
DirectFlow parked_flow(const Story& story) {
  DirectFlow flow(story, {.seed = 1});
  std::uint32_t draw = 2654435761U;
  Turn turn = flow.advance();
  for (int turns = 1; turns < 10 && !turn.choices.empty(); ++turns) {
    draw = draw * 1664525 + 1013904223;
    turn = flow.choose((draw >> 16) % turn.choices.size());
  }
  return flow;
}

double best_round_trip(DirectFlow& flow) {
  constexpr int trips = 200;
  double best = 1;
  for (int round = 0; round < 200; ++round) {
    const auto start = Clock::now();
    for (int trip = 0; trip < trips; ++trip) flow.load_flow_state(flow.save_flow_state().json);
    best = std::min(best, seconds_since(start) / trips);
  }
  return best;
}

struct WorldFigures {
  double save = 1e9;
  double held = 1e9;     ///< From asking for the save until a step asked for just after it is answered.
  double slowest = 1e9;  ///< The longest that any step took while the save went on.
  double load = 0;
  std::size_t bytes = 0;
};

WorldFigures time_world(const Story& story, std::size_t flows) {
  Runtime runtime;
  const World world = runtime.world(story).start();
  for (std::size_t count = 0; count < flows; ++count) world.spawn().advance().get();
  const Flow busy = world.spawn();
  const auto time_step = [&](Clock::time_point start) {
    busy.reset();
    busy.advance().get();
    return seconds_since(start);
  };

  WorldFigures best;
  Save save;
  for (int round = 0; round < 5; ++round) {
    const auto start = Clock::now();
    Future<Save> saving = world.save();
    const double held = time_step(start);
    double slowest = held;
    while (!saving.wait_for(std::chrono::milliseconds(1))) slowest = std::max(slowest, time_step(Clock::now()));
    best = {std::min(best.save, seconds_since(start)), std::min(best.held, held), std::min(best.slowest, slowest)};
    save = saving.get();
  }
  best.bytes = save.json.size();
  const auto start = Clock::now();
  world.load(std::move(save.json)).get();
  best.load = seconds_since(start);
  return best;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    fmt::print(stderr, "usage: save_bench STORY\n");
    return 2;
  }
  const Story story = Story::load(argv[1]);
  DirectFlow flow = parked_flow(story);
  fmt::print(R"({{"microseconds": {:.2f}, "bytes": {}, "worlds": [)", best_round_trip(flow) * 1e6,
             flow.save_flow_state().json.size());
  for (const std::size_t flows : {10'000, 100'000}) {
    const WorldFigures world = time_world(story, flows);
    fmt::print(
        R"({}{{"flows": {}, "save_ms": {:.1f}, "held_ms": {:.3f}, "slowest_step_ms": {:.3f}, "load_ms": {:.1f}, "bytes": {}}})",
        flows == 10'000 ? "" : ", ", flows, world.save * 1e3, world.held * 1e3, world.slowest * 1e3, world.load * 1e3,
        world.bytes);
  }
  fmt::print("]}}\n");
}
