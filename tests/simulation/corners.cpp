// Meetings of two protocols that the broad simulations seldom or never arrange.

#include "simulation/support.hpp"

namespace simulation::corners {

TEST_CASE("stopping a world finishes a collection that was already asked for") {
  const Story story = Story::from_source("Hello.");
  for_each_seed(20, [&](std::uint64_t seed) {
    TestRuntime runtime(seed);
    const World world = runtime.world(story).kind(Lamps{}).start();
    world.registry<Lamps>().mint({});
    Future<HandleRetentionMetrics> collected = world.collect();
    world.stop().get();
    CHECK(collected.get().at("Lamp").dropped == 1);
  });
}

TEST_CASE("a step that runs again from its last action has as many jumps left as it had there") {
  const Story story = Story::from_source(R"(
EXTERNAL act()
VAR x = 0
~ act()
~ temp n = x - x + 300
- (again) {n > 0:
  ~ n--
  -> again
}
~ x++
-> END
)");
  // The least limit that lets one flow finish by itself must do for flows that get in each other's way.
  const auto faults = [&](std::uint64_t limit, int flows) {
    TestRuntime runtime;
    const World world = runtime.world(story).limits({.step_jumps = limit}).action("act", [] {}).start();
    for (int count = 0; count < flows; ++count) world.spawn().advance();
    runtime.settle();
    return world.get("x").get() != flows;
  };
  std::uint64_t limit = 300;
  while (faults(limit, 1)) limit += 50;
  CHECK(!faults(limit, 8));
}

TEST_CASE("whether a tick ends with a sweep does not depend on the order of its reports") {
  const Story story = Story::from_source(R"(
EXTERNAL new_lamp()
=== hold
~ temp lamp = new_lamp()
+ [on] -> hold
)");
  // A fresh token has no owner from the end of its action until its flow reports, so at the brink of
  // a collection the number of unheld tokens passes the mark in some interleavings and not in others.
  for_each_seed(20, [&](std::uint64_t seed) {
    constexpr int garbage = 4096 - 2;
    TestRuntime runtime(seed);
    const World world = runtime.world(story)
                            .lockstep()
                            .kind(Lamps{})
                            .action("new_lamp", [](Registry<Lamps>& lamps) { return lamps.mint({}); })
                            .start();
    world.registry<Lamps>().with([](Registry<Lamps>& lamps) {
      for (int count = 0; count < garbage; ++count) lamps.mint({});
    });
    for (int count = 0; count < 2; ++count) world.spawn("hold");
    world.tick().get();
    CHECK(world.retention().at("Lamp").dropped == 0);
  });
}

TEST_CASE("a sweep wakes no condition of a kind that it dropped nothing of") {
  struct Candles : Unsaved<char*> {
    std::string_view KIND = "Candle";
  };
  const Story story = Story::from_source(R"(
INCLUDE troupe.ink
EXTERNAL any_lit()
-> wait_until(-> lit) -> END
=== function lit
~ return any_lit()
)");
  int checks = 0;
  TestRuntime runtime;
  const auto any_lit = [&](const Registry<Lamps>& lamps) {
    ++checks;
    return lamps.find([](const Lamp& lamp) { return lamp.brightness > 0; }).has_value();
  };
  const World world = runtime.world(story).kind(Lamps{}).kind(Candles{}).query("any_lit", any_lit).start();
  world.spawn().advance().get();
  world.registry<Candles>("Candle").mint({});
  CHECK(world.collect().get().at("Candle").dropped == 1);
  runtime.settle();
  CHECK(checks == 1);
}

TEST_CASE("a condition that could change a resource does not wake itself") {
  const Story story = Story::from_source(R"(
INCLUDE troupe.ink
EXTERNAL is_lit(lamp)
=== moth(lamp)
-> wait_until(troupe_bind(-> lit, lamp)) -> END
=== function lit(lamp)
~ return is_lit(lamp)
)");
  int checks = 0;
  TestRuntime runtime;
  const auto is_lit = [&](Registry<Lamps> lamps, const Handle& lamp) {
    return ++checks > 3 || lamps.get(lamp)->brightness > 0;
  };
  const World world = runtime.world(story).kind(Lamps{}).query("is_lit", is_lit).start();
  world.spawn("moth", {world.registry<Lamps>().mint({}).get()}).advance().get();
  runtime.settle();
  CHECK(checks == 1);
}

}  // namespace simulation::corners
