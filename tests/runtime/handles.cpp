#include "runtime/fixture.hpp"

namespace troupe::test {
namespace {

TEST_CASE("a handle is opaque") {
  TestRuntime runtime;
  const World world = runtime
                          .world(lamp_story(R"(
VAR a = 0
~ a = lamp("red")
~ temp b = lamp("red")
~ temp c = a
{a == c} {a == b} {a == 0} {a != "x"} {a: held} {not a} {is_valid(a)} {is_valid(3)}
{a}
{a < b}
)"))
                          .kind(Lamp{})
                          .start();
  const Turn turn = world.spawn().advance().get();
  const auto lamp = world.get("a").get().as<Handle>();
  CHECK(turn.text() == "true false false true held false true false\nhandle Lamp#" + std::to_string(lamp.id()) + "\n");
  CHECK(lamp.id() < std::uint64_t{1} << 53);
  CHECK_THAT(turn.error, Catch::Contains("'<' does not work on a handle"));
}

TEST_CASE("what is no live handle of the kind gives the declared failure value, and a token an event too") {
  std::vector<DeadHandleDeref> misses;
  TestRuntime runtime;
  const auto note = [&](const Event& event) {
    if (const auto* miss = std::get_if<DeadHandleDeref>(&event.what)) misses.push_back(*miss);
  };
  const auto builder = runtime.world(lamp_story("== look(l)\n{colour(l)} {is_valid(l)}\n-> END"))
                           .kind(Lamp{})
                           .kind(Timer{})
                           .on_event(note);
  const World world = builder.start();
  const auto look = [](const World& in, const Value& lamp) { return in.spawn("look", {lamp}).advance().get(); };
  const Handle lamp = world.registry<Lamp>().mint({"red"}).get();
  CHECK(look(world, lamp).text() == "red true\n");
  for (const Value& no_handle : Array{0, 7, 1.5, true, "red", Null{}, Array{lamp}, DivertTarget{"look"}})
    CHECK(look(world, no_handle).text() == "dark false\n");
  CHECK(misses.empty());

  CHECK(world.registry<Lamp>().remove(lamp).get()->colour == "red");
  const Turn turn = look(world, lamp);
  CHECK(turn.text() == "dark false\n");
  CHECK(misses == std::vector<DeadHandleDeref>{{turn.id.flow, "Lamp", lamp.id()}});

  CHECK(look(world, world.registry<Timer>().mint({}).get()).text() == "dark true\n");
  CHECK(misses.back().kind == "Timer");

  const World other = builder.start();
  const Handle foreign = other.registry<Lamp>().mint({"blue"}).get();
  CHECK(look(world, foreign).text() == "dark false\n");
}

TEST_CASE("mint_value is empty for a kind that the world does not know") {
  TestRuntime runtime;
  const World world =
      runtime.world(ink("EXTERNAL is_valid(h)\n== check(h)\n{is_valid(h)}\n-> END")).kind(Timer{}).start();
  CHECK(world.kinds().names() == Texts{"Timer"});
  CHECK(world.registry<Timer>().mint_value({}).get()->is<Handle>());
  CHECK_FALSE(world.registry<Lamp>().mint_value({"red"}).get());
  CHECK(failure_of([&] { return world.registry<Lamp>().mint({"red"}); }) == "unknown_name");
  CHECK(world.spawn("check", {Handle("Lamp", 1)}).advance().get().text() == "false\n");
}

const char* const two_lamps = R"(
VAR shelf = 0
~ temp mine = lamp("red")
~ shelf = troupe_push(0, troupe_set(0, "k", lamp("blue")))
* [Go] {colour(mine)}
-> DONE
)";

TEST_CASE("DONE sweeps what nothing holds, and only that") {
  int drops = 0;
  TestRuntime runtime(GENERATE(from_range(testing::seeds(20))));
  const World world = runtime.world(lamp_story(two_lamps)).kind(Lamp{&drops}).start();
  const Flow flow = world.spawn();
  const Turn turn = flow.advance().get();
  CHECK(world.collect().get().at("Lamp").live == 2);
  CHECK(flow.choose(turn.choices[0]).get().text() == "red\n");
  runtime.settle();
  CHECK(drops == 1);
  CHECK(world.retention().at("Lamp") == KindRetention{.live = 1, .last_sweep_drops = 1, .minted = 2, .dropped = 1});

  std::optional<Value> held = world.get("shelf").get();
  world.set("shelf", 0);
  CHECK(world.collect().get().at("Lamp").live == 1);
  held.reset();
  CHECK(world.collect().get().at("Lamp").live == 0);
  CHECK(drops == 2);
}

TEST_CASE("a direct world collects in the same way") {
  int drops = 0;
  DirectWorld world = direct(lamp_story(two_lamps)).kind(Lamp{&drops}).start();
  DirectFlow flow = world.spawn();
  flow.advance();
  CHECK(world.collect().at("Lamp").live == 2);
  CHECK(flow.choose(0).text() == "red\n");
  CHECK(drops == 1);
}

TEST_CASE("a flow that mints for ever is collected without ending, and stopping destroys the rest") {
  int drops = 0;
  TestRuntime runtime;
  const World world =
      runtime.world(lamp_story("- (top)\n~ temp l = lamp(\"red\")\n+ [More] -> top")).kind(Lamp{&drops}).start();
  const Flow flow = world.spawn();
  Turn turn = flow.advance().get();
  for (int lamp = 1; lamp < 5000; ++lamp) turn = flow.choose(turn.choices[0]).get();
  runtime.settle();
  CHECK(drops > 4000);
  world.stop().get();
  CHECK(drops == 5000);
}

TEST_CASE("a timer counts down on the runtime's clock") {
  TestRuntime runtime;
  const World world = runtime
                          .world(ink("EXTERNAL timer_start(s)\nEXTERNAL timer_left(t)\n~ temp t = timer_start(10)\n- "
                                     "(top) {timer_left(t)}\n+ [Look] -> top"))
                          .kind(Timer{})
                          .start();
  const Flow flow = world.spawn();
  Turn turn = flow.advance().get();
  for (const char* left : {"2.5\n", "0\n"}) {
    runtime.advance_clock(std::chrono::milliseconds(7500));
    turn = flow.choose(turn.choices[0]).get();
    CHECK(turn.text() == left);
  }
}

}  // namespace
}  // namespace troupe::test
