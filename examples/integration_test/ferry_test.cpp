// An integration test of a story and its bindings, on Troupe's real actors with no threads.

#include <troupe/testing/catch.hpp>
#include <troupe/timer.hpp>

using namespace std::chrono_literals;
using namespace troupe;
using namespace troupe::testing;

namespace {

const Story& ferry() {
  static const Story story = Story::load(FERRY_INK, {.count_all_visits = true});
  return story;
}

World start(TestRuntime& runtime, const ScriptedBinding& roll = ScriptedBinding::returning({})) {
  return runtime.world(ferry()).kind(Timer{}).action("roll", roll).start();
}

}  // namespace

TEST_CASE("only one of two travellers gets the last ticket, however their messages interleave") {
  for_each_seed(100, [](std::uint64_t seed) {
    TestRuntime runtime(seed);
    const World world = start(runtime);
    const Flow ann = world.spawn("traveller");
    const Flow bob = world.spawn("traveller");
    const Pick ann_buys = pick(ann.advance().get(), "Buy");
    const Pick bob_buys = pick(bob.advance().get(), "Buy");

    // Both requests are on their way before either is delivered.
    Future<Turn> ann_answer = ann.choose(ann_buys);
    Future<Turn> bob_answer = bob.choose(bob_buys);
    Turn winner = ann_answer.get();
    Turn loser = bob_answer.get();
    if (winner.pick_refused) std::swap(winner, loser);

    INFO(runtime.trace_text());
    CHECK_THAT(winner, says("The ferry pulls away."));
    CHECK_THAT(loser, offers_exactly({"Sneak aboard"}));
    CHECK(world.get("tickets").get() == 0);
  });
}

TEST_CASE("a bad roll wakes the guard, one message at a time") {
  const auto roll = ScriptedBinding::returning({2});
  TestRuntime runtime;
  const World world = start(runtime, roll);
  const Flow guard = world.spawn({.knot = "guard", .key = "guard"});
  const Flow thief = world.spawn({.knot = "traveller", .key = "thief"});
  CHECK_THAT(guard.advance().get(), has_status(Status::Sleeping));
  const Pick sneak = pick(thief.advance().get(), "Sneak");
  runtime.settle();

  thief.choose(sneak);
  CHECK(runtime.step() == Delivery{"flow thief", "Run"});
  // The offer read `tickets` and an action cannot be undone, so the step moves to the world before it rolls.
  CHECK(roll.calls().empty());
  CHECK(runtime.step() == Delivery{"world", "Write"});
  CHECK(roll.calls().at(0).arguments == std::vector<Value>{6});
  runtime.settle();
  CHECK_THAT(runtime.trace(), Catch::VectorContains(Delivery{"flow guard", "Wake"}));
  CHECK_THAT(guard.last_turn().get(), says("Who goes there?"));
}

TEST_CASE("the crossing takes ten minutes, and its timer is then collected") {
  const Coverage coverage(ferry());
  TestRuntime runtime;
  runtime.track(coverage);
  const World world = start(runtime);
  const Flow flow = world.spawn("crossing");
  flow.advance();
  runtime.settle();
  CHECK(world.retention().at("Timer").live == 1);

  runtime.advance_clock(10min);
  runtime.settle();
  CHECK_THAT(flow.last_turn().get(), says_exactly({"You reach the far bank."}) && has_status(Status::Ended));
  CHECK(world.retention().at("Timer").live == 0);
  CHECK(coverage.never_visited() == std::vector<std::string>{"traveller", "guard", "alarm_raised"});
}
