#include <thread>

#include "runtime/fixture.hpp"

namespace troupe::test {
namespace {

using namespace std::chrono_literals;

const char* const watch_source = R"(
EXTERNAL timer_start(s)
VAR noise = 0
VAR other = 0
=== guard(level)
Dozing.
-> wait_until(troupe_bind(-> louder_than, level)) ->
Awake at {noise}.
-> END
=== nap(seconds)
-> wait_for_timer(timer_start(seconds)) ->
Rested.
-> END
=== moth(l)
-> wait_until(troupe_bind(-> is_red, l)) ->
Drawn.
-> END
=== cheat
-> wait_until(-> noisy) ->
-> END
=== shout
Who goes there?
-> DONE
=== function louder_than(level)
~ return noise > level
=== function is_red(l)
~ return colour(l) == "red"
=== function noisy
~ noise++
~ return true
)";

struct WatchFixture {
  Wakings woken;
  TestRuntime runtime;
  World world = runtime.world(lamp_story(watch_source)).kind(Lamp{}).kind(Timer{}).on_event(woken.listener()).start();

  std::string said() {
    runtime.settle();
    std::string text;
    for (const Turn& turn : std::exchange(woken.turns, {})) text += turn.text();
    return text;
  }
};

TEST_CASE_METHOD(WatchFixture,
                 "a story sleeps until its condition holds, and is checked only when what it read changes") {
  const Turn turn = world.spawn("guard", {2}).advance().get();
  CHECK(turn.text() == "Dozing.\n");
  CHECK(turn.status == Status::Sleeping);
  runtime.settle();
  runtime.clear_trace();
  world.set("other", 1).get();
  CHECK(said().empty());
  CHECK(runtime.trace().size() == 1);
  world.set("noise", 2).get();
  CHECK(said().empty());
  world.set("noise", 3).get();
  CHECK(said() == "Awake at 3.\n");
  CHECK(world.spawn("guard", {2}).advance().get().text() == "Dozing.\nAwake at 3.\n");
}

TEST_CASE_METHOD(WatchFixture, "a condition that writes is an error") {
  CHECK_THAT(world.spawn("cheat").advance().get().error, Catch::Contains("may not set a variable"));
  CHECK(world.get("noise").get() == 0);
}

TEST_CASE_METHOD(WatchFixture, "a timer or a change to a resource wakes a sleeper") {
  world.spawn("nap", {5}).advance().get();
  runtime.advance_clock(4s);
  CHECK(said().empty());
  runtime.advance_clock(1s);
  CHECK(said() == "Rested.\n");

  world.spawn("moth", {world.registry<Lamp>().mint({"blue"}).get()}).advance().get();
  CHECK(world.collect().get().at("Lamp").live == 1);
  world.registry<Lamp>().with(
      [](Registry<Lamp>& lamps) { lamps.get(*lamps.find([](const auto&) { return true; }))->colour = "red"; });
  CHECK(said() == "Drawn.\n");
}

TEST_CASE_METHOD(WatchFixture, "what an observer asks of a sleeper comes after the waking that it observes") {
  const Flow guard = world.spawn("guard", {2});
  guard.advance().get();
  std::optional<Future<Turn>> asked;
  world.observe("noise", [&](const auto&...) { asked = guard.last_turn(); });
  world.set("noise", 3).get();
  REQUIRE(asked);
  CHECK(asked->get().status == Status::Ended);
}

TEST_CASE_METHOD(WatchFixture, "the host wakes a flow once, or every time, until it cancels") {
  const Closure loud{"louder_than", {0}};
  world.spawn({.knot = "guard", .arguments = {0}, .asleep_until = WakeCondition{loud}});
  const Flow sentry = world.spawn();
  sentry.sleep_until({loud, "shout", WakePolicy::EveryTime}).get();
  const auto after_noise = [&](int noise) {
    world.set("noise", noise);
    return said();
  };
  CHECK(said().empty());
  CHECK_THAT(after_noise(1), Catch::Contains("Dozing.\nAwake at 1.\n") && Catch::Contains("Who goes there?"));
  CHECK(after_noise(2).empty());
  CHECK(after_noise(0).empty());
  CHECK(after_noise(1) == "Who goes there?\n");
  CHECK(after_noise(0).empty());
  CHECK(sentry.cancel_sleep().get());
  CHECK(after_noise(1).empty());
}

TEST_CASE("the steady clock wakes a sleeper by itself") {
  FrameLoop loop;
  Runtime runtime({.threads = 1});
  const World world = runtime.world(lamp_story(watch_source)).kind(Lamp{}).kind(Timer{}).events_to(loop).start();
  world.spawn("nap", {0.02}).advance();
  std::string text;
  for (int frame = 0; frame < 30'000 && text.empty(); ++frame) {
    loop.drain([&](Event& event) { text += std::get<Turn>(event.what).text(); });
    std::this_thread::sleep_for(1ms);
  }
  CHECK(text == "Rested.\n");
}

const char* const stall_source = R"(
VAR gold = 10
=== open
+ {gold >= 10} [Buy]
  ~ gold -= 10
+ [Look]
- -> END
=== with_fallback
+ {gold >= 10} [Buy] -> END
+ -> 
  Sold out.
  -> END
=== alone
+ {gold >= 10} [Buy] -> END
=== earn
~ gold += 10
-> END
)";

TEST_CASE("a choice that another flow has falsified is refused") {
  Wakings woken;
  TestRuntime runtime;
  const World world = runtime.world(ink(stall_source)).on_event(woken.listener()).start();
  const auto late_pick = [&](const char* knot, const auto& meanwhile) {
    const Flow flow = world.spawn(knot);
    const Turn offer = flow.advance().get();
    meanwhile();
    return flow.choose(offer.choices[0]).get();
  };
  const auto rival = [&] { late_pick("open", [] {}); };

  SECTION("and the rest still stand") {
    const Turn turn = late_pick("open", rival);
    CHECK(turn.pick_refused);
    CHECK(choice_texts(turn) == Texts{"Look"});
    CHECK(world.get("gold").get() == 0);
  }
  SECTION("and the fallback is taken") { CHECK(late_pick("with_fallback", rival).text() == "Sold out.\n"); }
  SECTION("and the flow sleeps until one stands again") {
    CHECK(late_pick("alone", rival).status == Status::Sleeping);
    world.spawn("earn").advance();
    runtime.settle();
    REQUIRE(woken.turns.size() == 1);
    CHECK(choice_texts(woken.turns[0]) == Texts{"Buy"});
  }
  SECTION("and the host's write counts unless it asks otherwise") {
    const StaleChoices mode = GENERATE(StaleChoices::Keep, StaleChoices::Recheck);
    CHECK(late_pick("open", [&] { world.set("gold", 0, mode).get(); }).pick_refused == (mode == StaleChoices::Recheck));
  }
}

TEST_CASE("a tick runs moves and ready flows in flow order, and wakings wait for the next") {
  TestRuntime runtime(GENERATE(from_range(testing::seeds(20))));
  const World world =
      runtime.world(lamp_story(watch_source + std::string("=== stir\n~ noise++\n{noise}\n+ [On] -> stir")))
          .kind(Lamp{})
          .kind(Timer{})
          .lockstep()
          .start();
  const auto texts = [](const TickResult& tick) {
    Texts all;
    for (const Turn& turn : tick.turns) all.push_back(turn.text());
    return all;
  };
  world.spawn("stir");
  world.spawn("guard", {1});
  world.spawn("stir");
  const TickResult first = world.tick().get();
  CHECK(texts(first) == Texts{"1\n", "Dozing.\n", "2\n"});
  const Pick on = first.turns[2].choices[0].pick;
  const TickResult second = world.tick({on, on}).get();
  CHECK(texts(second) == Texts{"Awake at 2.\n", "3\n"});
  CHECK(second.refused.size() == 1);
  CHECK(world.tick().get().turns.empty());
}

TEST_CASE("pinned work runs only on the loop's thread, which can block without deadlock") {
  std::vector<std::thread::id> ran_on;
  Runtime runtime({.threads = 2});
  FrameLoop loop;
  const World world =
      runtime.world(lamp_story("EXTERNAL here()\nVAR x = 0\n~ x = here()\n{colour(lamp(\"red\"))}"))
          .kind(Lamp{}, pinned_to(loop))
          .action(
              "here", [&] { return ran_on.emplace_back(std::this_thread::get_id()), 1; }, pinned_to(loop))
          .events_to(loop)
          .start();
  world.observe("x");
  CHECK(world.spawn().advance().get().text() == "red\n");
  CHECK(ran_on == std::vector{std::this_thread::get_id()});

  std::vector<std::size_t> kinds;
  const auto note = [&](Event& event) { kinds.push_back(event.what.index()); };
  CHECK(loop.drain(note, 0ns) == 1);
  CHECK(loop.drain(note) == 1);
  CHECK(kinds == std::vector<std::size_t>{1, 0});
  world.spawn().advance();  // Still in flight when the loop is destroyed.
}

TEST_CASE("restoring a resource wakes a condition that found it dead") {
  TestRuntime runtime;
  const World world = runtime
                          .world(lamp_story("VAR held = 0\n-> wait_until(-> lit) ->\nLight.\n-> END\n"
                                            "== function lit\n~ return is_valid(held)"))
                          .kind(Lamp{})
                          .start();
  const Handle lamp = world.registry<Lamp>().mint({"red"}).get();
  world.set("held", lamp);
  const Recipe recipe = world.recipes({lamp}).get().at(0);
  world.registry<Lamp>().remove(lamp).get();
  const Flow flow = world.spawn();
  REQUIRE(flow.advance().get().status == Status::Sleeping);
  runtime.settle();

  REQUIRE(world.restore(recipe).get());
  runtime.settle();
  CHECK(flow.last_turn().get().text() == "Light.\n");
}

}  // namespace
}  // namespace troupe::test
