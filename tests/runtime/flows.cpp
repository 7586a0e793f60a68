#include "runtime/fixture.hpp"

namespace troupe::test {
namespace {

const char* const inn_source = R"(
VAR gold = 10
#@local
VAR mood = "calm"
-> inn
=== inn
One.
Two. # warm
* [Buy]
  ~ gold -= 3
  ~ mood = "merry"
  Bought. -> inn
* [Leave] -> DONE
=== greet(who)
Hello, {who}; {mood}, {inn}.
-> END
=== dice
{RANDOM(1, 1000000)}
-> END
=== function double(x)
Doubling.
~ return x * 2
=== function broken(x)
~ gold++
~ return 1 / x
)";

TEST_CASE("a flow plays by turn and by line") {
  TestRuntime runtime;
  const World world = runtime.world(ink(inn_source)).start();
  const Turn whole = world.spawn().advance().get();
  CHECK(whole.lines == std::vector<Line>{{"One."}, {"Two.", {"warm"}}});
  CHECK(choice_texts(whole) == Texts{"Buy", "Leave"});

  const Flow flow = world.spawn();
  const Turn first = flow.advance(Pace::Line).get();
  CHECK(first.text() == "One.\n");
  CHECK(first.status == Status::Ready);
  const Turn second = flow.advance(Pace::Line).get();
  CHECK(second.text() == "Two.\n");
  CHECK(flow.last_turn().get().lines == second.lines);
  CHECK(failure_of([&] { return flow.advance(); }) == "wrong_state");
}

TEST_CASE("a late, doubled or foreign pick is refused") {
  TestRuntime runtime;
  const World world = runtime.world(ink(inn_source)).start();
  const Flow flow = world.spawn();
  const Turn turn = flow.advance().get();
  CHECK(failure_of([&] { return flow.choose(Pick{turn.id, 2}); }) == "invalid_argument");
  CHECK(failure_of([&] { return world.spawn().choose(turn.choices[0]); }) == "invalid_argument");
  flow.choose(turn.choices[0]);
  CHECK(failure_of([&] { return flow.choose(turn.choices[0]); }) == "stale");
  CHECK(world.get("gold").get() == 7);
}

TEST_CASE("spawn takes a knot, arguments, Local values and a key") {
  TestRuntime runtime;
  const World world = runtime.world(ink(inn_source)).start();
  const Flow flow = world.spawn({.knot = "greet", .arguments = {"Ana"}, .locals = {{"mood", "glum"}}, .key = "ana"});
  CHECK(flow.advance().get().text() == "Hello, Ana; glum, 0.\n");
  CHECK(world.find("ana") == flow);
  CHECK(world.find(flow.id()) == flow);
  CHECK_THROWS_WITH(world.spawn("gret"), Catch::Contains("did you mean 'greet'"));
  CHECK(failure_of([&] { world.spawn("greet"); }) == "invalid_argument");
  CHECK(failure_of([&] { world.spawn({.key = "ana"}); }) == "invalid_argument");
  CHECK_THROWS_WITH(world.spawn({.locals = {{"gold", 1}}}), Catch::Contains("World variable"));
  CHECK(world.flows() == std::vector{flow});

  flow.despawn().get();
  CHECK_FALSE(world.find("ana"));
  CHECK(failure_of([&] { return flow.advance(); }) == "gone");
  CHECK(world.spawn({.key = "ana"}).id() != flow.id());
}

TEST_CASE("each flow has its own seed unless it is given one") {
  TestRuntime runtime;
  const World world = runtime.world(ink(inn_source)).start();
  const auto roll = [&](std::optional<std::int32_t> seed) {
    return world.spawn({.knot = "dice", .seed = seed}).advance().get().text();
  };
  CHECK(roll({}) != roll({}));
  CHECK(roll(7) == roll(7));
}

TEST_CASE("an ended flow keeps its Local state and can jump; a reset clears it") {
  TestRuntime runtime;
  const World world = runtime.world(ink(inn_source)).start();
  const Flow flow = world.spawn();
  const Turn again = flow.choose(pick(flow.advance().get(), "Buy")).get();
  CHECK(flow.choose(pick(again, "Leave")).get().status == Status::Ended);
  CHECK(flow.visits("inn").get() == 1);
  CHECK(flow.jump("greet", {"Bo"}).get().text() == "Hello, Bo; merry, 1.\n");

  flow.reset().get();
  CHECK(flow.variables().get() == std::map<std::string, Value>{{"gold", 7}, {"mood", "calm"}});
  CHECK(choice_texts(flow.advance().get()) == Texts{"Buy", "Leave"});
  CHECK(failure_of([&] { return flow.choose(again.choices[0]); }) == "stale");
}

TEST_CASE("calling a function leaves the flow where it is, even on a fault") {
  TestRuntime runtime;
  const World world = runtime.world(ink(inn_source)).start();
  const Flow flow = world.spawn();
  const Turn turn = flow.advance().get();
  const CallResult result = flow.call("double", {21}).get();
  CHECK(result.value == 42);
  CHECK(result.lines == std::vector<Line>{{"Doubling."}});
  CHECK(failure_of([&] { return flow.call("broken", {0}); }) == "story_fault");
  CHECK(world.get("gold").get() == 11);
  CHECK(flow.choose(turn.choices[0]).get().lines.at(0).text == "Bought. One.");
}

TEST_CASE("requests to one flow are served in order, and too many are refused") {
  TestRuntime runtime(GENERATE(from_range(testing::seeds(20))));
  const World world = runtime.world(ink(inn_source)).limits({.flow_requests = 3}).start();
  const Flow flow = world.spawn();
  flow.set("gold", 50);
  flow.call("broken", {1});
  Future<Value> gold = flow.get("gold");
  CHECK(failure_of([&] { return flow.get("gold"); }) == "limit");
  CHECK(gold.get() == 51);
  CHECK(flow.get("gold").get() == 51);
}

TEST_CASE("a world refuses requests past its limit") {
  TestRuntime runtime;
  const World world = runtime.world(ink(inn_source)).limits({.world_requests = 2}).start();
  world.set("gold", 1);
  world.set("gold", 2);
  CHECK(failure_of([&] { return world.set("gold", 3); }) == "limit");
  CHECK(failure_of([&] { return world.collect(); }) == "limit");
  runtime.settle();
  CHECK(world.get("gold").get() == 2);
}

TEST_CASE("no limit on requests refuses a despawn") {
  TestRuntime runtime;
  const World world = runtime.world(ink(inn_source)).limits({.flow_requests = 2, .world_requests = 2}).start();
  const Flow flow = world.spawn();
  flow.set("gold", 1);
  flow.set("gold", 1);
  flow.despawn().get();
  CHECK(world.flow_count() == 0);
}

TEST_CASE("an endless step yields to other flows, and faults alone") {
  const bool writes = GENERATE(false, true);
  TestRuntime runtime;
  const World world = runtime.world(ink("VAR x = 0\nHi {x}.\n-> END\n=== spin(w)\n- (top)\n{w:\n~ x = 1\n}\n-> top"))
                          .limits({.step_jumps = 1'000'000})
                          .start();
  Future<Turn> spinning = world.spawn("spin", {writes}).advance();
  for (int message = 0; message < 5; ++message) runtime.step();
  CHECK(world.spawn().advance().get().text() == "Hi 0.\n");
  CHECK_FALSE(spinning.ready());
  CHECK_THAT(spinning.get().error, Catch::Contains("endless loop"));
  CHECK(world.get("x").get() == (writes ? 1 : 0));
}

TEST_CASE("a callback that throws or blocks harms nothing") {
  TestRuntime runtime;
  const World world = runtime.world(ink(inn_source)).start();
  const Flow flow = world.spawn();
  std::string blocked;
  flow.advance().then([&](const Result<Turn>&) {
    blocked = failure_of([&] { return world.get("gold"); });
    throw std::runtime_error("oops");
  });
  CHECK(flow.last_turn().get().status == Status::Choosing);
  CHECK(blocked == "would_deadlock");
  CHECK(runtime.errors() == Texts{"a callback threw: oops"});
}

TEST_CASE("worlds and flows outlive their runtime, and answer Gone") {
  std::optional<Runtime> runtime(std::in_place, RuntimeOptions{.threads = 2});
  const World world = runtime->world(ink(inn_source)).kind(Timer{}).start();
  const Flow flow = world.spawn();
  const Handle timer = world.registry<Timer>().mint({}).get();
  Future<Turn> turn = flow.advance();
  runtime.reset();
  CHECK(turn.get().status == Status::Choosing);
  CHECK(failure_of([&] { return flow.last_turn(); }) == "gone");
  CHECK(failure_of([&] { return world.get("gold"); }) == "gone");
  CHECK(failure_of([&] { return world.collect(); }) == "gone");
  CHECK(failure_of([&] { return world.registry<Timer>().contains(timer); }) == "gone");
  CHECK(failure_of([&] { world.spawn(); }) == "gone");
  CHECK(failure_of([&] { return world.stop(); }) == "none");
}

}  // namespace
}  // namespace troupe::test
