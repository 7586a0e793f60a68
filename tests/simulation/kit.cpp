// The test kit itself.

#include <set>

#include <troupe/testing/catch.hpp>
#include <troupe/timer.hpp>

namespace kit {

using namespace troupe;
using namespace troupe::testing;
using namespace std::chrono_literals;

const Story& shop() {
  static const Story story = Story::from_source(R"(
INCLUDE troupe.ink
EXTERNAL roll(sides)
EXTERNAL bell()
EXTERNAL timer_start(seconds)
VAR sold = 0
=== counter
~ sold++
~ bell()
Customer {sold}. #polite
* [Buy a sword] You roll {roll(6)} and {roll(20)}. -> END
* [Buy a shield] -> back_room
* [Buy] -> END
=== back_room
-> wait_for_timer(timer_start(60)) ->
Here it is. -> END
= cellar
-> END
=== function roll(sides)
~ return 1
)",
                                                "shop.ink", {.count_all_visits = true});
  return story;
}

WorldBuilder<World> shop_in(TestRuntime& runtime, const ScriptedBinding& roll = ScriptedBinding::always(1)) {
  return runtime.world(shop()).kind(Timer{}).cue("bell").action("roll", roll);
}

TEST_CASE("a test runtime delivers one message at a time, and traces it") {
  TestRuntime runtime;
  const World world = shop_in(runtime).start();
  Future<Turn> turn = world.spawn({.knot = "counter", .key = "ann"}).advance();
  CHECK(runtime.step() == Delivery{"flow ann", "Run"});
  CHECK(runtime.step() == Delivery{"world", "Write"});
  CHECK(!turn.ready());
  CHECK(runtime.step_until([&] { return turn.ready(); }));
  CHECK(!runtime.step());
  CHECK(!runtime.step_until([] { return false; }));
  CHECK(runtime.trace_text() == "1   flow ann <- Run\n2   world <- Write\n3   flow ann <- Resume\n");
  runtime.clear_trace();
  CHECK(runtime.trace().empty());
}

TEST_CASE("a seed replays its interleaving, and other seeds give others") {
  const auto play = [](std::uint64_t seed) {
    TestRuntime runtime(seed);
    const World world = shop_in(runtime).start();
    for (int count = 0; count < 4; ++count) world.spawn("counter").advance();
    const Handle timer = world.registry<Timer>().mint({}).get();
    runtime.settle();
    return std::pair(runtime.trace_text(), timer.id());
  };
  std::set<std::string> traces;
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    CHECK(play(seed) == play(seed));
    traces.insert(play(seed).first);
  }
  CHECK(traces.size() == 10);
}

TEST_CASE("a wait that cannot end throws") {
  TestRuntime runtime;
  Future<void> never;
  const detail::Reply<void> kept(never);
  CHECK(!never.wait_for(1h));
  CHECK_THROWS_MATCHES(never.get(), Error, has_code(ErrorCode::WouldDeadlock));
}

TEST_CASE("settling gives up at its limit, and what a callback throws is kept") {
  TestRuntime runtime;
  const World world = shop_in(runtime).start();
  world.spawn("counter").advance().then([&](const Result<Turn>&) { runtime.step(); });
  CHECK_THROWS_MATCHES(runtime.settle(1), Error, has_code(ErrorCode::Limit));
  runtime.settle();
  REQUIRE(runtime.errors().size() == 1);
  CHECK_THAT(runtime.errors()[0], Catch::Contains("must not step its test runtime"));
}

TEST_CASE("time is virtual") {
  TestRuntime runtime;
  const Flow flow = shop_in(runtime).start().spawn("back_room");
  CHECK_THAT(flow.advance().get(), has_status(Status::Sleeping));
  runtime.advance_clock(59s);
  runtime.settle();
  CHECK_THAT(flow.last_turn().get(), has_status(Status::Sleeping));
  runtime.advance_clock(1s);
  runtime.settle();
  CHECK(runtime.now() == 60s);
  CHECK_THAT(flow.last_turn().get(), says_exactly({"Here it is."}));
}

TEST_CASE("a scripted binding gives its results in order and records its calls") {
  const auto roll = ScriptedBinding::returning({4, 17, 2});
  TestRuntime runtime;
  const World world = shop_in(runtime, roll).start();
  const auto buy_sword = [&](const Flow& flow) { return flow.choose(pick(flow.advance().get(), "sword")).get(); };
  CHECK_THAT(buy_sword(world.spawn({.knot = "counter", .key = "ann"})), says("You roll 4 and 17."));
  CHECK_THAT(buy_sword(world.spawn("counter")), faults_with("this is call 4, and its script has 3 results"));
  REQUIRE(roll.calls().size() == 4);
  CHECK(roll.calls()[1].key == "ann");
  CHECK(roll.calls()[1].arguments == std::vector<Value>{20});
}

TEST_CASE("choices are picked by text, and the matchers tell turns apart") {
  TestRuntime runtime;
  const Turn turn = shop_in(runtime).start().spawn("counter").advance().get();
  CHECK(pick(turn, "Buy").index == 2);
  CHECK(pick(turn, "shield").index == 1);
  CHECK_THROWS_WITH(pick(turn, "Buy a"), Catch::Contains("2 choices match") && Catch::Contains("* Buy a shield"));
  CHECK_THROWS_WITH(pick(turn, "Sell"), Catch::Contains("0 choices match"));

  CHECK_THAT(turn, says("Customer 1") && !says("Customer 2") && !says_exactly({"Customer 1"}));
  CHECK_THAT(turn, offers("Buy") && !offers("sword") && !offers_exactly({"Buy"}));
  CHECK_THAT(turn, offers_exactly({"Buy a sword", "Buy a shield", "Buy"}));
  CHECK_THAT(turn, has_tag("polite") && !has_tag("rude") && has_cue("bell") && !has_cue("gong"));
  CHECK_THAT(turn, has_status(Status::Choosing) && !has_status(Status::Ended) && !faults_with(""));
}

TEST_CASE("coverage adds up over runtimes, and outlasts the flows") {
  const Coverage coverage(shop());
  const auto visit = [&](const std::string& knot, const WorldPolicy& policy) {
    TestRuntime runtime;
    runtime.track(coverage);
    const Flow flow = shop_in(runtime).policy(policy).start().spawn(knot);
    flow.advance();
    flow.despawn().get();
    return coverage.never_visited();
  };
  CHECK(visit("counter", WorldPolicy::globals()) == std::vector<std::string>{"back_room", "back_room.cellar"});
  CHECK(visit("back_room", WorldPolicy::shared()) == std::vector<std::string>{"back_room.cellar"});
  CHECK_THROWS_WITH(Coverage(Story::from_source("{lone()}\n=== function lone\nAlone.")),
                    Catch::Contains("count_all_visits"));
}

}  // namespace kit
