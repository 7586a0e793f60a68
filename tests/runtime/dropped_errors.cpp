// Failures that nobody waits for.

#include <string>
#include <vector>

#include "fixture.hpp"

namespace troupe::test::dropped_errors {

using Catch::Contains;

Story forge() {
  return ink("VAR iron = 0\nHot.\n* [Go] -> END\n=== smith\nClang. -> END\n=== slip\n{1 / iron} -> END");
}

TEST_CASE("an error whose future was dropped is reported once, whether it came before or after") {
  TestRuntime runtime;
  const Flow flow = runtime.world(forge()).start().spawn();
  flow.jump("smiht");
  runtime.settle();
  REQUIRE(runtime.errors().size() == 1);
  CHECK_THAT(runtime.errors()[0], Contains("dropped") && Contains("unknown_name") && Contains("'smiht'"));
  {
    const Future<void> kept = flow.set("irno", 1);
    runtime.settle();
    CHECK(runtime.errors().size() == 1);
  }
  REQUIRE(runtime.errors().size() == 2);
  CHECK_THAT(runtime.errors()[1], Contains("'irno'"));
}

TEST_CASE("an error that is taken is not reported, and nor is a despawn or a shutdown") {
  TestRuntime runtime;
  const World world = runtime.world(forge()).start();
  const Flow flow = world.spawn();
  int heard = 0;
  const auto hear = [&](const Result<Turn>& result) { heard += result.ok() ? 0 : 1; };
  CHECK(failure_of([&] { return flow.jump("smiht"); }) == "unknown_name");
  flow.jump("smiht").then(hear);
  Future<Turn> late = flow.jump("smiht");
  runtime.settle();
  late.then(hear);
  CHECK(heard == 2);
  CHECK(flow.jump("slip").get().status == Status::Faulted);
  flow.despawn();
  flow.advance();
  const Flow other = world.spawn();
  world.stop();
  other.advance();
  runtime.settle();
  CHECK(runtime.errors().empty());
}

TEST_CASE("a request that is refused at once is reported to its own runtime") {
  TestRuntime runtime;
  const World world = runtime.world(forge()).limits({.flow_requests = 1}).start();
  const Flow flow = world.spawn();
  flow.advance();
  flow.advance();
  world.tick();
  world.reload(ink("EXTERNAL f()\n~ f()"));
  REQUIRE(runtime.errors().size() == 3);
  CHECK_THAT(runtime.errors()[0], Contains("flow_requests"));
  CHECK_THAT(runtime.errors()[1], Contains("lockstep"));
  CHECK_THAT(runtime.errors()[2], Contains("'f' is not bound"));
}

TEST_CASE("a fault is reported only if no future and no listener gets it") {
  TestRuntime runtime;
  runtime.world(forge()).on_event([](const Event& /*event*/) {}).start().spawn().jump("slip");
  runtime.settle();
  CHECK(runtime.errors().empty());

  runtime.world(forge()).start().spawn({.key = "tom"}).jump("slip");
  runtime.settle();
  REQUIRE(runtime.errors().size() == 1);
  CHECK_THAT(runtime.errors()[0], Contains("flow tom faulted") && Contains("slip"));

  const World ticking = runtime.world(forge()).lockstep().start();
  const FlowId lost = ticking.spawn().id();
  CHECK(ticking.tick({JumpMove{lost, "smiht"}}).get().refused.size() == 1);
  ticking.spawn("slip");
  ticking.tick({JumpMove{lost, "smiht"}});
  runtime.settle();
  REQUIRE(runtime.errors().size() == 2);
  CHECK_THAT(runtime.errors()[1], Contains("flow 1 could not make its move") && Contains("flow 2 faulted"));
}

TEST_CASE("a future that outlives its runtime does not call that runtime's on_error") {
  int reports = 0;
  Future<Turn> survivor;
  {
    Runtime runtime({.threads = 1, .on_error = [&](std::string_view /*message*/) { ++reports; }});
    const Flow flow = runtime.world(forge()).start().spawn();
    flow.jump("smiht");
    survivor = flow.jump("a_knot_that_this_test_misspells");
  }
  CHECK(reports == 1);
  survivor = {};
  CHECK(reports == 1);
}

}  // namespace troupe::test::dropped_errors
