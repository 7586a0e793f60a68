// The bound on what a world has waiting in a loop.

#include <vector>

#include "fixture.hpp"

namespace troupe::test::backlog {

Story belfry() {
  return ink(R"(
EXTERNAL ring(n)
VAR rings = 0
VAR alarm = false
=== toll
~ rings++
~ ring(rings)
-> DONE
=== function alarmed
~ return alarm
)");
}

std::vector<int> drain_rings(FrameLoop& loop) {
  std::vector<int> rings;
  loop.drain([&](Event& event) {
    for (const Cue& cue : std::get<Turn>(event.what).cues) rings.push_back(cue.arguments[0].as<int>());
  });
  return rings;
}

TEST_CASE("a full queue refuses steps and puts off wakings until it is drained, and loses no cue") {
  TestRuntime runtime;
  FrameLoop loop;
  const World world = runtime.world(belfry()).events_to(loop, 2).cue("ring").start();
  const Flow flow = world.spawn();
  world.spawn({.asleep_until = WakeCondition{{"alarmed"}, "toll"}});
  for (int step = 0; step < 4; ++step) flow.jump("toll").get();
  CHECK_THROWS_WITH(flow.jump("toll").get(), Catch::Contains("drain the loop"));
  world.set("alarm", true).get();
  runtime.settle();
  CHECK(loop.queued_events() == 4);
  CHECK(summarize_save(world.save().get().json).flows.size() == 2);
  CHECK(drain_rings(loop) == std::vector{1, 2, 3, 4});
  runtime.settle();
  flow.jump("toll").get();
  CHECK(drain_rings(loop) == std::vector{5, 6});
}

TEST_CASE("every flow can have a turn waiting, and a tick that finds the queue full changes nothing") {
  TestRuntime runtime;
  FrameLoop loop;
  const World world = runtime.world(belfry()).lockstep().events_to(loop, 1).cue("ring").start();
  for (int count = 0; count < 3; ++count) world.spawn("toll");
  CHECK(world.tick().get().turns.size() == 3);
  const std::vector<Move> again{JumpMove{FlowId{1}, "toll"}};
  CHECK(world.tick(again).get().turns.size() == 1);
  CHECK(failure_of([&] { return world.tick(again); }) == "limit");
  CHECK(drain_rings(loop).size() == 4);
  CHECK(world.tick(again).get().turns.at(0).cues.at(0).arguments[0] == 5);
}

TEST_CASE("pinned cues that nobody pumps are bounded too") {
  TestRuntime runtime;
  FrameLoop events;
  FrameLoop sound;
  int rung = 0;
  const Flow flow =
      runtime.world(belfry()).events_to(events, 2).cue("ring", [&](int) { ++rung; }, pinned_to(sound)).start().spawn();
  int taken = 0;
  for (; taken < 10 && flow.jump("toll").result().ok(); ++taken) drain_rings(events);
  CHECK(taken == 3);
  sound.pump();
  CHECK(rung == 3);
  CHECK(flow.jump("toll").result().ok());
}

TEST_CASE("past the bound, only the newest value of a variable waits") {
  TestRuntime runtime;
  FrameLoop loop;
  const World world = runtime.world(belfry()).events_to(loop, 2).cue("ring").start();
  world.observe("rings");
  for (int value = 1; value <= 50; ++value) world.set("rings", value).get();
  std::vector<Value> heard;
  const auto hear = [&](Event& event) { heard.push_back(std::get<VariableChange>(event.what).value); };
  loop.drain(hear, FrameLoop::Budget::zero());
  world.set("rings", 51).get();
  loop.drain(hear);
  CHECK(heard == std::vector<Value>{1, 2, 51});
}

}  // namespace troupe::test::backlog
