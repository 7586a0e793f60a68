// A flow that is stepped by line stays so across each kind of wait.

#include "runtime/fixture.hpp"

namespace troupe::test {
namespace {

struct PaceFixture {
  Wakings woken;
  int rings = 0;
  TestRuntime runtime;
  World world = runtime
                    .world(ink(R"(
INCLUDE troupe.ink
EXTERNAL ask()
EXTERNAL ring()
VAR lit = false
=== sleeps
-> wait_until(-> is_lit) -> speech
=== asks
~ ask()
-> speech
=== brief
Hm.
-> END
=== speech
One.
Two.
~ ring()
Three.
-> END
=== function is_lit
~ return lit
)"))
                    .async("ask")
                    .action("ring", [this] { ++rings; })
                    .on_event(woken.listener())
                    .start();
};

TEST_CASE_METHOD(PaceFixture, "a flow that is stepped by line wakes by line") {
  const bool by_host = GENERATE(false, true);
  const Flow flow = world.spawn(by_host ? "brief" : "sleeps");
  flow.advance(Pace::Line).get();
  if (by_host) flow.sleep_until({.condition = {"is_lit"}, .knot = "speech"}).get();
  if (GENERATE(false, true)) world.load(world.save().get().json).get();
  world.set("lit", true);
  runtime.settle();
  REQUIRE(woken.turns.size() == 1);
  CHECK(woken.turns[0].text() == "One.\n");
  CHECK(rings == 0);
  CHECK(flow.advance().get().text() == "Two.\nThree.\n");
}

TEST_CASE_METHOD(PaceFixture, "an async answer keeps the flow's pace, unless it gives one") {
  const Flow flow = world.spawn();
  const auto ask = [&](Pace pace) { return *flow.jump("asks", {}, pace).get().call; };
  CHECK(flow.resolve(ask(Pace::Line), 0).get().text() == "One.\n");
  CHECK(Resolver(flow, ask(Pace::Line).turn).resolve(0).get().text() == "One.\n");
  ask(Pace::Line);
  flow.load_flow_state(flow.save_flow_state().get().json).get();
  CHECK(flow.resolve(*flow.last_turn().get().call, 0).get().text() == "One.\n");
  CHECK(rings == 0);
  CHECK(flow.resolve(ask(Pace::Line), 0, Pace::Turn).get().lines.size() == 3);
  CHECK(flow.resolve(ask(Pace::Turn), 0).get().lines.size() == 3);
}

}  // namespace
}  // namespace troupe::test
