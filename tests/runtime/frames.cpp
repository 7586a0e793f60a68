// How many frames the steps with pinned calls take. Under a test runtime no worker runs during a drain, as on a machine
// whose workers are slower to wake than any budget.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <memory>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "fixture.hpp"

namespace troupe::test::frames {

using namespace std::chrono_literals;

Story kennel() {
  return ink(R"(
EXTERNAL bark(n)
EXTERNAL howl()
EXTERNAL twice(n)
EXTERNAL growl()
EXTERNAL mood()
VAR barks = 0
VAR gold = 0
=== dog
~ barks++
~ bark(barks)
-> END
=== hound
~ barks = twice(barks + 1) / 2
~ howl()
~ bark(barks)
-> END
=== wolf
~ howl()
~ howl()
~ howl()
-> END
=== cur
~ barks++
~ growl()
~ bark(barks)
{mood()}
-> END
=== player
~ gold++
-> END
)");
}

struct Kennel {
  World start(WorldBuilder<World> builder, bool lockstep = false) {
    if (lockstep) builder.lockstep();
    const auto unpinned = [this] { return on_loop += std::this_thread::get_id() == thread && pumping ? 1 : 0; };
    const World world = builder.action(
                                   "bark", [this](int count) { barks.push_back(count); }, pinned_to(loop))
                            .action(
                                "howl", [this] { ++howls; }, pinned_to(loop))
                            .pure("twice", [](int number) { return 2 * number; })
                            .action("growl", unpinned)
                            .query("mood", unpinned)
                            .start();
    world.observe("gold", [unpinned](const VariableChange& /*change*/) { unpinned(); });
    return world;
  }

  /// Lets the workers do all that they can, and then has one frame. Returns how many that took.
  int frames_until(TestRuntime& runtime, const auto& done, FrameLoop::Budget budget = 1h) {
    for (int frames = 0; frames < 10'000; ++frames) {
      if (runtime.step_until(done)) return frames;
      pumping = true;
      loop.drain([](Event& /*event*/) {}, budget);
      pumping = false;
    }
    return -1;
  }

  [[nodiscard]] bool counted_to(int last) const {
    std::vector<int> expected(last);
    std::iota(expected.begin(), expected.end(), 1);
    return barks == expected;
  }

  const std::thread::id thread = std::this_thread::get_id();
  bool pumping = false;
  std::atomic<int> on_loop = 0;  ///< Calls of unpinned code that a drain made.
  std::vector<int> barks;
  int howls = 0;
  FrameLoop loop;
};

std::vector<Future<Turn>> release(const World& world, const std::string& knot, int count) {
  std::vector<Future<Turn>> turns;
  turns.reserve(count);
  for (int flow = 0; flow < count; ++flow) turns.push_back(world.spawn(knot).advance());
  return turns;
}

auto all_ready(const std::vector<Future<Turn>>& turns) {
  return [&turns, seen = std::make_shared<std::size_t>()] {
    while (*seen < turns.size() && turns[*seen].ready()) ++*seen;
    return *seen == turns.size();
  };
}

TEST_CASE("a crowd that writes and makes pinned calls takes one frame, and nobody waits behind it") {
  const auto [knot, count] = GENERATE(table<std::string, int>({{"dog", 200}, {"dog", 2000}, {"hound", 200}}));
  TestRuntime runtime;
  Kennel game;
  const World world = game.start(runtime.world(kennel()));
  const auto turns = release(world, knot, count);
  runtime.step_until([] { return false; });

  const auto player = release(world, "player", 1);
  Future<Value> barks = world.get("barks");
  CHECK(game.frames_until(runtime, [&] { return player[0].ready() && barks.ready(); }) == 0);
  CHECK(barks.get() == 0);
  CHECK(game.frames_until(runtime, all_ready(turns)) == 1);
  CHECK(game.counted_to(count));
  CHECK(game.howls == (knot == "hound" ? count : 0));
}

TEST_CASE("a tick of such a crowd takes one frame too, in flow order") {
  TestRuntime runtime;
  Kennel game;
  const World world = game.start(runtime.world(kennel()), true);
  for (int flow = 0; flow < 200; ++flow) world.spawn(flow % 2 == 0 ? "dog" : "hound");
  Future<TickResult> tick = world.tick();
  CHECK(game.frames_until(runtime, [&] { return tick.ready(); }) == 1);
  CHECK(tick.get().turns.size() == 200);
  CHECK(game.counted_to(200));
}

TEST_CASE("a step's pinned calls share a frame, while its budget lasts") {
  TestRuntime runtime;
  Kennel game;
  const World world = game.start(runtime.world(kennel()));
  CHECK(game.frames_until(runtime, all_ready(release(world, "wolf", 1))) == 1);
  CHECK(game.frames_until(runtime, all_ready(release(world, "wolf", 1)), 0ns) == 3);
  CHECK(game.frames_until(runtime, all_ready(release(world, "hound", 1)), 0ns) == 2);
}

TEST_CASE("a step that comes after a crowd, and has a pinned call too, does not wait for all of it") {
  TestRuntime runtime;
  Kennel game;
  const World world = game.start(runtime.world(kennel()));
  const auto crowd = release(world, "dog", 200);
  runtime.step_until([] { return false; });
  CHECK(game.frames_until(runtime, all_ready(release(world, "dog", 1)), 0ns) <= 8);
}

TEST_CASE("a drain runs no unpinned binding or observer, whatever the order") {
  for (const std::uint64_t seed : testing::seeds(12)) {
    TestRuntime runtime(seed);
    if (seed % 2 == 0) runtime.allow_shortcuts();
    Kennel game;
    const bool lockstep = seed % 3 == 0;
    const World world = game.start(runtime.world(kennel()), lockstep);
    int observed = 0;
    if (seed % 4 < 2)
      world.observe("barks", [&](const VariableChange& /*change*/) { observed += game.pumping ? 1 : 0; });
    for (int round = 0; round < 5; ++round) {
      for (const char* knot : {"dog", "cur", "player", "hound"}) {
        const Flow flow = world.spawn(knot);
        if (!lockstep) flow.advance();
      }
    }
    if (lockstep) world.tick();
    const Future<Save> after = world.save();
    REQUIRE(game.frames_until(runtime, [&] { return after.ready(); }) > 0);
    CHECK(game.counted_to(15));
    CHECK(game.on_loop + observed == 0);
    CHECK(runtime.errors().empty());
  }
}

// The budget is far longer than the test may take, so these fail by hanging.
TEST_CASE("on real threads, a drain waits only for what it has passed to a worker") {
  Kennel game;
  Runtime runtime({.threads = 2});
  const bool lockstep = GENERATE(false, true);
  const World world = game.start(runtime.world(kennel()), lockstep);
  CHECK(game.loop.pump(24h) == 0);
  for (int flow = 0; flow < 300; ++flow) {
    const Flow spawned = world.spawn(flow % 3 == 0 ? "cur" : "dog");
    if (!lockstep) spawned.advance();
  }
  if (lockstep) world.tick();
  const Future<Save> after = world.save();
  while (!after.ready()) {
    if (game.loop.pump(24h) == 0) std::this_thread::yield();
  }
  CHECK(game.counted_to(300));
  CHECK(game.loop.pump(24h) == 0);
}

}  // namespace troupe::test::frames
