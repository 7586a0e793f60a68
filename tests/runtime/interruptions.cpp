// Interrupting a flow with another knot, and going back.

#include <troupe/save_state.hpp>

#include "runtime/fixture.hpp"

namespace troupe::test {
namespace {

const std::string haggle_source = R"(
EXTERNAL ask()
VAR gold = 5
VAR dawn = false
=== stall
~ temp held = lamp("red")
-> haggle(held) ->
Done after {stall} visit, with a {colour(held)} lamp.
-> END
=== haggle(held)
{Welcome|Welcome again}.
+ {gold >= 5} [Buy the lamp] ->->
+ [Walk away] ->->
=== bark
A dog barks.
It stops.
->->
=== beggar
Spare a coin?
+ [Give]
    ~ gold--
    Bless you.
    ->->
+ [Refuse] -> DONE
+ [Flee] -> END
+ [Follow] ->-> alley
+ [Trip] {1 / (gold - gold)}
    ->->
=== alley
In the alley.
-> DONE
=== night
Dozing <>
-> wait_until(-> is_dawn) ->
until dawn.
Up.
-> END
=== asks
~ ask()
-> END
=== function is_dawn
~ return dawn
)";

Story haggle_story(std::string_view from = {}, std::string_view to = {}) {
  std::string source = haggle_source;
  return lamp_story(source.replace(source.find(from), from.size(), to));
}

struct HaggleFixture {
  explicit HaggleFixture(const WorldPolicy& policy = {})
      : world(runtime.world(haggle_story())
                  .policy(policy)
                  .limits({.interruptions = 3})
                  .kind(Lamp{&drops})
                  .async("ask")
                  .on_event(woken.listener())
                  .start()) {}

  [[nodiscard]] Turn choose(std::string_view text, Pace pace = Pace::Turn) const {
    return flow.choose(pick(flow.last_turn().get(), text), pace).get();
  }

  int drops = 0;
  Wakings woken;
  TestRuntime runtime;
  World world;
  Flow flow = world.spawn("stall");
  Turn offer = flow.advance().get();
};

const Texts& haggle_offer() {
  static const Texts texts{"Buy the lamp", "Walk away"};
  return texts;
}

TEST_CASE("an interrupted offer comes back with its counts, temporaries and handles") {
  HaggleFixture stall(GENERATE(WorldPolicy::globals(), WorldPolicy::shared(), WorldPolicy::isolated()));
  const Turn barked = stall.flow.interrupt("bark").get();
  CHECK(barked.text() == "A dog barks.\nIt stops.\n");
  CHECK(choice_texts(barked) == haggle_offer());
  CHECK(barked.interrupted == 0);
  CHECK(failure_of([&] { return stall.flow.choose(stall.offer.choices[0]); }) == "stale");

  CHECK(stall.flow.interrupt("beggar").get().interrupted == 1);
  CHECK(stall.flow.interrupt("beggar").get().interrupted == 2);
  CHECK(stall.flow.interrupt("beggar").get().interrupted == 3);
  CHECK(failure_of([&] { return stall.flow.interrupt("bark"); }) == "limit");
  stall.world.collect().get();
  CHECK(stall.drops == 0);
  CHECK(stall.choose("Refuse").interrupted == 2);
  CHECK(stall.choose("Refuse").interrupted == 1);
  CHECK(choice_texts(stall.choose("Refuse")) == haggle_offer());
  CHECK(stall.flow.visits("haggle").get() == 1);
  CHECK(stall.choose("Buy").text() == "Done after 1 visit, with a red lamp.\n");
}

TEST_CASE("an offer that went stale during an interruption comes back without the stale choice") {
  HaggleFixture stall(GENERATE(WorldPolicy::globals(), WorldPolicy::isolated()));
  stall.flow.interrupt("beggar");
  const bool by_host = GENERATE(false, true);
  if (by_host) stall.flow.set("gold", 0);
  const Turn back = stall.choose(by_host ? "Refuse" : "Give");
  CHECK(choice_texts(back) == Texts{"Walk away"});
  CHECK(!back.pick_refused);
}

TEST_CASE_METHOD(HaggleFixture, "END, a fault, a jump or a tunnel's onward divert drops the interrupted place") {
  flow.interrupt("beggar");
  const std::string way = GENERATE("Flee", "Follow", "Trip", "jump");
  const Turn turn = way == "jump" ? flow.jump("alley").get() : choose(way);
  CHECK(turn.status == (way == "Trip" ? Status::Faulted : Status::Ended));
  CHECK(turn.interrupted == 0);
  world.collect().get();
  CHECK(drops == 1);
  CHECK(flow.interrupt("bark").get().status == Status::Ended);
}

TEST_CASE_METHOD(HaggleFixture,
                 "an interruption can be stepped by line, and leaves a flow that is ready where it was") {
  CHECK(flow.interrupt("bark", {}, Pace::Line).get().interrupted == 1);
  const Turn barked = flow.interrupt("bark").get();
  CHECK(barked.status == Status::Ready);
  CHECK(barked.interrupted == 1);
  const Turn back = flow.advance(Pace::Line).get();
  CHECK(back.text() == "It stops.\n");
  CHECK(choice_texts(back) == haggle_offer());

  const Flow fresh = world.spawn("alley");
  const Turn begging = fresh.interrupt("beggar").get();
  world.load(world.save().get().json).get();
  CHECK(fresh.choose(pick(fresh.last_turn().get(), "Refuse")).get().status == Status::Ready);
  CHECK(fresh.advance().get().text() == "In the alley.\n");
}

TEST_CASE_METHOD(HaggleFixture, "a sleeper does not wake during an interruption, and misses nothing") {
  flow.jump("night");
  CHECK(flow.interrupt("bark").get().status == Status::Sleeping);
  if (GENERATE(false, true)) {
    world.set("dawn", true);
    runtime.settle();
    REQUIRE(woken.turns.size() == 1);
    CHECK(woken.turns[0].text() == "Dozing until dawn.\nUp.\n");
    return;
  }
  flow.interrupt("beggar").get();
  world.set("dawn", true);
  runtime.settle();
  CHECK(woken.turns.empty());
  CHECK(choose("Give", Pace::Line).text() == "Bless you.\n");
  CHECK(flow.advance().get().text() == "Dozing until dawn.\nUp.\n");
}

TEST_CASE_METHOD(HaggleFixture, "the host's wake condition waits for an interruption to end") {
  const Flow sleeper = world.spawn({.knot = "alley", .asleep_until = {{.condition = {"is_dawn"}}}});
  sleeper.interrupt("bark", {}, Pace::Line).get();
  world.set("dawn", true);
  runtime.settle();
  CHECK(woken.turns.empty());
  CHECK(sleeper.advance().get().text() == "It stops.\n");
  runtime.settle();
  REQUIRE(woken.turns.size() == 1);
  CHECK(woken.turns[0].text() == "In the alley.\n");
}

TEST_CASE_METHOD(HaggleFixture, "a flow that waits on a call refuses an interruption, and still takes its answer") {
  const Turn waiting = flow.interrupt("asks").get();
  CHECK(failure_of([&] { return flow.interrupt("bark"); }) == "wrong_state");
  CHECK(flow.resolve(*waiting.call, 0).get().status == Status::Ended);
}

TEST_CASE_METHOD(HaggleFixture, "interrupted places survive saves and patches") {
  flow.interrupt("beggar");
  flow.interrupt("beggar").get();
  const Save saved = world.save().get();
  CHECK(to_save(read_save_state(saved.json)).json == saved.json);
  CHECK(read_save_state(saved.json).flows.at(0).flow.value().interrupted.size() == 2);
  CHECK(world.load(saved.json).get().losses().empty());
  CHECK(world.save().get().json == saved.json);
  flow.load_flow_state(flow.save_flow_state().get().json).get();

  CHECK(world.reload(haggle_story("+ [Walk away] ->->", "+ [Walk right away] ->->\n+ [Whistle] ->->"))
            .get()
            .report.flows.at(0)
            .resumed);
  CHECK(choose("Refuse").interrupted == 1);
  CHECK(choice_texts(choose("Refuse")) == Texts{"Buy the lamp", "Walk right away", "Whistle"});
  CHECK(choose("Whistle").text() == "Done after 1 visit, with a red lamp.\n");
}

TEST_CASE_METHOD(HaggleFixture, "a patch that removes an interrupted place is reported, and a rollback restores it") {
  flow.interrupt("beggar").get();
  const LoadResult patched =
      world.reload(haggle_story("+ {gold >= 5} [Buy the lamp] ->->\n+ [Walk away] ->->", "->->")).get();
  CHECK(!patched.report.flows.at(0).resumed);
  CHECK_THAT(patched.report.flows.at(0).reason, Catch::Contains("it was interrupted"));
  world.collect().get();
  CHECK(world.reload(haggle_story()).get().report.flows.at(0).resumed);
  CHECK(choice_texts(choose("Refuse")) == haggle_offer());
  CHECK(choose("Buy").text() == "Done after 1 visit, with a red lamp.\n");
}

TEST_CASE("a tick can interrupt a flow") {
  TestRuntime runtime;
  const World world = runtime.world(haggle_story()).lockstep().kind(Lamp{}).async("ask").start();
  const Flow flow = world.spawn("night");
  world.tick().get();
  const Turn begging = world.tick({InterruptMove{flow.id(), "beggar"}}).get().turns.at(0);
  CHECK(world.tick({pick(begging, "Give")}).get().turns.at(0).status == Status::Sleeping);
  CHECK(world.get("gold").get() == 4);
  world.set("dawn", true);
  CHECK(world.tick().get().turns.at(0).text() == "Dozing until dawn.\nUp.\n");
}

}  // namespace
}  // namespace troupe::test
