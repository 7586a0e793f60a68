// Offers with a time limit, or that stand until a condition holds.

#include <chrono>
#include <set>

#include "runtime/fixture.hpp"

namespace troupe::test {
namespace {

using namespace std::chrono_literals;

const std::string ambush_source = R"(
INCLUDE troupe.ink
EXTERNAL timer_start(s)
VAR alarm = false
VAR gold = 1
VAR outcomes = 0
=== ambush
~ temp who = "The bandit"
Your money or your life!
<- offer_for_timer(timer_start(5), -> late)
<- offer_until(-> alarm_raised, -> flee)
+ {gold > 0} [Pay]
    ~ outcomes++
    Paid.
    -> END
- (late)
~ outcomes++
{who} takes it.
And leaves.
-> DONE
=== flee
~ outcomes++
They flee.
-> END
=== spent
<- offer_until(-> alarm_raised, -> flee)
+ {false} [Never] -> END
+ -> END
=== aside
+ [Nod] ->->
=== function alarm_raised
~ return alarm
)";

struct AmbushFixture {
  explicit AmbushFixture(std::uint64_t seed = 1) : runtime(seed) {}

  std::string after(Time time) {
    runtime.advance_clock(time);
    runtime.settle();
    std::string text;
    for (const Turn& turn : std::exchange(woken.turns, {})) text += turn.text();
    return text;
  }

  Wakings woken;
  std::vector<JournalRecord> records;
  TestRuntime runtime;
  World world = runtime.world(ink(ambush_source))
                    .kind(Timer{})
                    .on_event(woken.listener())
                    .journal([this](JournalRecord record) { records.push_back(std::move(record)); })
                    .start();
  Flow flow = world.spawn("ambush");
  Turn offer = flow.advance().get();
};

TEST_CASE_METHOD(AmbushFixture, "an offer ends by itself when its time is up, and costs nothing until then") {
  CHECK(choice_texts(offer) == Texts{"Pay"});
  CHECK(offer.may_expire);
  const Awaited awaited = records.back().flow.value().awaited.value();
  CHECK(awaited.time == Time(5s));
  CHECK(awaited.entries == Texts{"globals/alarm"});

  const std::size_t journaled = records.size();
  CHECK(after(4999ms).empty());
  CHECK(records.size() == journaled);
  CHECK(flow.advance().get().id == offer.id);
  CHECK(after(1ms) == "The bandit takes it.\nAnd leaves.\n");
  CHECK(!flow.last_turn().get().may_expire);
  CHECK(failure_of([&] { return flow.choose(offer.choices[0]); }) == "stale");
}

TEST_CASE_METHOD(AmbushFixture, "a pick in time ends the limit, and lets go of the timer") {
  CHECK(after(4s).empty());
  CHECK(flow.choose(offer.choices[0]).get().text() == "Paid.\n");
  CHECK(after(2s).empty());
  CHECK(world.collect().get().at("Timer").live == 0);
}

TEST_CASE_METHOD(AmbushFixture, "an offer ends when its condition holds, or is never made if it holds already") {
  world.set("alarm", true);
  CHECK(after(0s) == "They flee.\n");
  CHECK(flow.jump("ambush").get().text() == "Your money or your life!\nThey flee.\n");
}

TEST_CASE_METHOD(AmbushFixture, "an offer with no choice left takes the story's fallback, or waits for its limit") {
  const Turn spent = world.spawn("spent").advance().get();
  CHECK(spent.status == Status::Ended);
  CHECK(spent.lines.empty());

  world.set("gold", 0, StaleChoices::Recheck).get();
  CHECK(flow.choose(offer.choices[0]).get().status == Status::Sleeping);
  CHECK(world.spawn("ambush").advance().get().status == Status::Sleeping);
  world.load(world.save().get().json).get();
  CHECK(after(5s) == "The bandit takes it.\nAnd leaves.\nThe bandit takes it.\nAnd leaves.\n");
}

TEST_CASE("a pick that races the limit is taken or refused, and never both") {
  std::set<std::string> seen;
  for (const std::uint64_t seed : testing::seeds(40)) {
    INFO(testing::replay_hint(seed));
    AmbushFixture ambush(seed);
    ambush.runtime.settle();
    const auto end_offer = [&] {
      if (seed % 2 == 0) return ambush.runtime.advance_clock(5s);
      ambush.world.set("alarm", true);
    };
    if (seed % 4 < 2) end_offer();
    for (std::uint64_t steps = 0; steps < seed % 5; ++steps) ambush.runtime.step();
    Future<Turn> picked = ambush.flow.choose(ambush.offer.choices[0]);
    for (std::uint64_t steps = 0; steps < seed % 7; ++steps) ambush.runtime.step();
    if (seed % 4 >= 2) end_offer();
    const std::string woke = ambush.after(0s);
    std::string outcome = "stale";
    failure_of([&] {
      const Turn turn = picked.get();
      CHECK(turn.pick_refused == (turn.text() != "Paid.\n"));
      outcome = turn.pick_refused ? "refused" : "taken";
    });
    CHECK(woke.empty() == (outcome != "stale"));
    CHECK(ambush.world.get("outcomes").get() == 1);
    seen.insert(outcome);
  }
  if (testing::seeds(40).size() >= 40) CHECK(seen.size() == 3);
}

TEST_CASE_METHOD(AmbushFixture, "an offer keeps its time left across a save and a patch") {
  CHECK(after(2s).empty());
  const Save saved = world.save().get();
  flow.choose(offer.choices[0]).get();
  CHECK(after(1min).empty());
  world.load(saved.json).get();
  CHECK(flow.last_turn().get().may_expire);

  std::string source = ambush_source;
  source.insert(source.find("- (late)"), "+ [Run] -> END\n");
  const bool keeps_limit = GENERATE(true, false);
  if (!keeps_limit) source.insert(source.find("<- offer_for_timer"), "// ");
  CHECK(world.reload(ink(source)).get().report.flows.at(0).resumed);
  CHECK(choice_texts(flow.last_turn().get()) == Texts{"Pay", "Run"});
  CHECK(after(2999ms).empty());
  CHECK(after(1ms) == (keeps_limit ? "The bandit takes it.\nAnd leaves.\n" : ""));
}

TEST_CASE_METHOD(AmbushFixture, "an offer's time runs on during an interruption, and ends it on the way back") {
  CHECK(flow.choose(flow.interrupt("aside").get().choices[0]).get().may_expire);
  const Turn aside = flow.interrupt("aside").get();
  CHECK(!aside.may_expire);
  CHECK(after(5s).empty());
  const Turn back = flow.choose(aside.choices[0], Pace::Line).get();
  CHECK(back.text() == "The bandit takes it.\n");
  CHECK(!back.pick_refused);
}

TEST_CASE("in lockstep, the tick's time decides between a pick and the limit") {
  TestRuntime runtime;
  const World world = runtime.world(ink(ambush_source)).lockstep().kind(Timer{}).start();
  for (int flow = 0; flow < 3; ++flow) world.spawn("ambush");
  const std::vector<Turn> offers = world.tick().get().turns;
  runtime.advance_clock(4999ms);
  const TickResult early = world.tick({offers[0].choices[0].pick}).get();
  REQUIRE(early.turns.size() == 1);
  CHECK(early.turns[0].text() == "Paid.\n");
  runtime.advance_clock(1ms);
  const TickResult late = world.tick({offers[1].choices[0].pick}).get();
  REQUIRE(late.turns.size() == 2);
  CHECK(late.turns[0].pick_refused);
  CHECK(late.turns[0].text() == late.turns[1].text());
  CHECK(world.get("outcomes").get() == 3);
}

TEST_CASE("a direct flow's offer expires when it is next advanced or picked") {
  DirectWorld world = direct(ink(ambush_source)).kind(Timer{}).start();
  DirectFlow flow = world.spawn("ambush");
  const Turn offer = flow.advance();
  CHECK(flow.next_wake().has_value());
  world.set("alarm", true);
  const Turn late = GENERATE(false, true) ? flow.advance() : flow.choose(offer.choices[0]);
  CHECK(late.text() == "They flee.\n");
  CHECK(!flow.next_wake());
}

}  // namespace
}  // namespace troupe::test
