// Steps that write finish beside each other, and only those that conflict run again.

#include <algorithm>
#include <string>

#include "simulation/support.hpp"

namespace simulation::parallel_writers {

constexpr std::string_view source = R"(
EXTERNAL ran()
VAR left = 0
VAR right = 0
VAR barks = 0
=== bark
~ barks++
~ barks += 2
~ barks--
-> think
=== count_barks
~ barks++
{barks}
-> think
=== double(ref number)
~ number = number * 2 + 1
{number}
-> think
=== double_left
-> double(left)
=== double_right
-> double(right)
=== think
~ ran()
~ temp rounds = 12000
- (again) {rounds > 0:
  ~ rounds--
  -> again
}
-> DONE
)";

struct Crowd {
  explicit Crowd(std::uint64_t seed, bool lockstep = false) : runtime(seed), world(start(lockstep)) {}

  World start(bool lockstep) {
    static const Story story = Story::from_source(source);
    auto builder = runtime.world(story).pure("ran", [this] { ++runs; });
    return (lockstep ? builder.lockstep() : builder).start();
  }

  /// Has every step begin before any commits, since each is long enough to yield.
  void race(std::initializer_list<const char*> knots) {
    std::vector<Future<Turn>> turns;
    for (const char* knot : knots) turns.push_back(world.spawn(knot).advance());
    runtime.step_until([&] { return runs >= std::ssize(knots); });
    for (Future<Turn>& turn : turns) said += turn.get().text();
  }

  int runs = 0;
  std::string said;
  TestRuntime runtime;
  World world;
};

TEST_CASE("writers conflict only over what they read", "[writers]") {
  int conflicts = 0;
  for_each_seed(10, [&](std::uint64_t seed) {
    Crowd apart(seed);
    apart.race({"double_left", "double_right", "bark", "bark", "bark"});
    REQUIRE(apart.runs == 5);
    REQUIRE(apart.world.get("barks").get() == 6);

    Crowd together(seed);
    together.race({"double_left", "double_left", "count_barks", "count_barks"});
    conflicts += together.runs - 4;
    REQUIRE(together.world.get("left").get() == 3);
    std::ranges::sort(together.said);
    REQUIRE(together.said == "\n\n\n\n1123");
  });
  CHECK(conflicts > 0);
}

TEST_CASE("a long step that conflicts has one more try without the world, and then takes it", "[writers]") {
  int most_runs = 0;
  for_each_seed(10, [&](std::uint64_t seed) {
    Crowd crowd(seed);
    Future<Turn> turn = crowd.world.spawn("double_left").advance();
    int writes = 0;
    while (!turn.ready()) {
      crowd.runtime.step_until([&] { return crowd.runs > writes || turn.ready(); });
      if (!turn.ready()) crowd.world.set("left", ++writes * 10).get();
    }
    // Each run but the last was undone by a write.
    REQUIRE(turn.get().text() == std::to_string((crowd.runs - 1) * 20 + 1) + "\n");
    most_runs = std::max(most_runs, crowd.runs);
  });
  CHECK(most_runs == 3);
}

TEST_CASE("a short step that conflicts takes the world at once, wherever in the story it ends", "[writers]") {
  const Story story = Story::from_source(R"(
INCLUDE troupe.ink
EXTERNAL ran()
VAR left = 0
=== short
~ ran()
~ left = left * 2 + 1
+ [Again] -> short
)");
  int conflicts = 0;
  for_each_seed(10, [&](std::uint64_t seed) {
    TestRuntime runtime(seed);
    int runs = 0;
    const World world = runtime.world(story).pure("ran", [&] { ++runs; }).start();
    constexpr int flows = 6;
    for (int flow = 0; flow < flows; ++flow) world.spawn("short").advance();
    runtime.settle();
    REQUIRE(world.get("left").get() == 63);
    REQUIRE(std::ranges::count(runtime.trace(), "Conflict", &Delivery::message) == 0);
    conflicts += runs - flows;
  });
  CHECK(conflicts > 0);
}

TEST_CASE("an addition runs again if its variable is no longer an int", "[writers]") {
  Crowd crowd(1);
  Future<Turn> turn = crowd.world.spawn("bark").advance();
  crowd.runtime.step_until([&] { return crowd.runs == 1; });
  crowd.world.set("barks", 0.5F).get();
  turn.get();
  const Value barks = crowd.world.get("barks").get();
  CHECK(barks == (crowd.runs == 2 ? 2.5F : 0.5F));
}

TEST_CASE("a tick keeps its long writers, with the result of running them in order", "[writers]") {
  for_each_seed(5, [](std::uint64_t seed) {
    Crowd crowd(seed, true);
    const std::vector<std::string> knots{"double_left", "bark", "double_right", "double_left", "bark"};
    std::vector<Move> moves;
    moves.reserve(knots.size());
    for (const std::string& knot : knots) moves.emplace_back(JumpMove{crowd.world.spawn(knot).id(), knot});
    crowd.world.tick().get();
    crowd.runs = 0;
    const TickResult second = crowd.world.tick(moves).get();
    for (const Turn& turn : second.turns) crowd.said += turn.text();
    REQUIRE(crowd.said == "7\n3\n15\n");
    REQUIRE(crowd.world.get("barks").get() == 8);
    REQUIRE(crowd.runs == 6);  // Only the second `double_left` ran again.
  });
}

}  // namespace simulation::parallel_writers
