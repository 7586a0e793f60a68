#include "check/support.hpp"

namespace troupe::test {

using testing::finds;
using testing::finds_nothing;
using testing::is_exhaustive;

TEST_CASE("running out of content is one finding, with its line and the shortest picks") {
  const CheckReport report = checked(R"(-> hall
=== hall
+ [Wait] -> hall
+ [Stairs] -> stairs
+ [Leave] -> END
=== stairs
+ [Back] -> hall
+ [Down] -> cellar
=== cellar
* [Look] -> cellar
* [Climb] -> stairs
)");
  const Finding finding = only_finding(report);
  CHECK(finding.kind == Finding::Kind::Error);
  CHECK_THAT(finding.message, Contains("ran out of content"));
  CHECK(finding.where.knot == "cellar");
  CHECK(finding.where.line == 9);
  CHECK(finding.replay.picks().size() == 5);
  CHECK(report.exhaustive);
}

TEST_CASE("a knot or stitch that is still empty is a finding at its header") {
  const CheckReport report =
      checked("-> hall\n=== hall\n+ [Left] -> left\n+ [Down] -> cellar\n= left\nTODO: write it\n=== cellar\nTODO\n");
  REQUIRE(report.findings.size() == 2);
  CHECK(report.findings[0].where.line == 5);
  CHECK(report.findings[1].where.line == 7);
}

TEST_CASE("an endless loop is one finding, however it is entered") {
  const Story story = Story::from_source(R"(VAR n = 0
- (top)
+ {n < 20} [More]
  ~ n++
  -> top
+ [Spin] -> one
+ [Whirl] -> other
+ [Stop] -> END
=== one
~ n = same(n)
-> other
=== other
-> one
=== function same(x)
~ return x
)");
  const CheckReport report = check(direct(story).limits({.step_jumps = 100'000}), by_steps({}));
  CHECK_THAT(only_finding(report).message, Contains("endless loop"));
  CHECK_THAT(bounds_of(report), Contains("long steps"));
}

TEST_CASE("an endless loop is not blamed on a loop around it or in it that would end") {
  const std::string body = GENERATE("~ count(9)\n-> spin", "~ count(9)\n-> next", "~ count(9)\n<- aside\n-> spin",
                                    "~ count(9)\n-> spin ->\n->->");
  CAPTURE(body);
  const Story story = Story::from_source(R"(VAR laps = 0
VAR next = -> spin
- (lap)
~ laps++
-> work ->
{laps < 3: -> lap}
-> END
=== work
{laps > 1: ->->}
+ [Spin] -> spin
+ [Count first] {count(5)} -> spin
+ [Whirl] -> whirl
+ [Rest] ->->
=== function count(n)
{n > 0: {count(n - 1)}}
=== aside
~ temp n = 0
- (more)
~ n++
{n < 9: -> more}
-> DONE
=== whirl
~ count(1)
-> whirl
=== spin
)" + body);
  const CheckReport report = check(direct(story).limits({.step_jumps = 60'000}), by_steps({}));
  Texts knots;
  for (const Finding& finding : report.findings) knots.push_back(finding.where.knot);
  CHECK(knots == Texts{"whirl", "spin"});
}

TEST_CASE("an endless loop that is stopped at once is one finding too") {
  const Story story =
      Story::from_source("+ [One] -> one\n+ [Two] -> two\n=== one\nOne.\n-> two\n=== two\nTwo.\n-> one\n");
  CHECK(only_finding(check(direct(story).limits({.output_bytes = 1000}), by_steps({}))).where.knot == "one");
}

TEST_CASE("an assertion is blamed on the write that broke it") {
  const std::string source = R"(VAR gold = 5
- (shop)
+ {gold > 0} [Buy]
  ~ gold -= 3
  ~ gold += 0
  -> shop
+ {gold > 0} [Tip]
  ~ alter(gold, -4)
  -> shop
+ [Leave] -> END
=== function alter(ref x, by)
~ x += by
)";
  const CheckReport report = checked(source, {.assertions = {"gold >= 0"}});
  REQUIRE(report.findings.size() == 2);
  CHECK(to_string(report.findings[0]) == "story.ink:4: assert: 'gold >= 0' is false, with gold = -1");
  CHECK(report.findings[0].replay.picks() == Picks{1, 1});
  CHECK(report.findings[1].where.line == 8);
  CHECK(report.exhaustive);
  CHECK(only_finding(checked(source, {.most_states = 3, .assertions = {"gold < 5"}})).where.line == 1);
}

TEST_CASE("an assertion can use lists, counts, functions and strings, in a story from JSON too") {
  const std::string source = R"(LIST bag = (rope), lamp
VAR name = "door"
VAR lit = true
-> hall
=== hall
- (door)
+ [Lamp]
  ~ bag += lamp
  -> door
+ [Leave]
  ~ lit = false
  -> END
=== function heavy(most)
~ return LIST_COUNT(bag) > most
)";
  const Story story = GENERATE_REF(Story::from_source(source), Story::from_json(compile_text(source, "a.ink").json));
  const auto picks = [&](const std::string& assertion) {
    return only_finding(check(story, by_steps({.assertions = {assertion}}))).replay.picks();
  };
  CHECK(picks("bag !? (rope, lamp)") == Picks{1});
  CHECK(picks("hall.door < 4") == Picks{1, 1, 1});
  CHECK(picks("not heavy(1) or name != \"door\"") == Picks{1});
  CHECK(picks("TURNS_SINCE(-> hall) < 2") == Picks{1, 1});
  CHECK(picks("lit") == Picks{2});
  CHECK(picks("1 / (2 - LIST_COUNT(bag))") == Picks{1});
}

TEST_CASE("a function that only an assertion calls is not dead text") {
  const CheckReport report = checked("-> END\n=== function ok()\n~ return true\n", {.assertions = {"ok()"}});
  CHECK(passages_that_are(report, Reach::Reached) == Texts{"ok"});
}

TEST_CASE("an assertion that is wrong, or that would change the story, is refused") {
  const Story story = Story::from_source("VAR gold = 1\n-> END\n=== function spend()\n~ gold--\n~ return true\n");
  const auto run = [&](const std::string& assertion) { return check(story, {.assertions = {assertion}}); };
  CHECK_THROWS_WITH(run("glod > 0"), Contains("the assertion 'glod > 0'") && Contains("gold"));
  CHECK_THROWS_WITH(run("gold >"), Contains("the assertion 'gold >'"));
  CHECK_THROWS_WITH(run("gold\n-> END"), Contains("one line"));
  CHECK_THROWS_WITH(run("spend()"), Contains("only read"));
  CHECK_THROWS_WITH(run("RANDOM(1, 2) > 0"), Contains("only read"));
}

TEST_CASE("troupe_assert does nothing in play, and the search goes on past it") {
  const std::string source = R"(INCLUDE troupe.ink
VAR lit = false
* [Light]
  ~ lit = true
* [Grope]
- Before.
~ troupe_assert(lit, "the lamp is out")
{not lit: Dark.}
After.
)";
  const CheckReport report = checked(source);
  CHECK(to_string(only_finding(report)) == "story.ink:7: assert: the lamp is out");
  CHECK(report.lines(Reach::Reached) == report.lines());
  DirectFlow flow = direct(Story::from_source(source)).start().spawn();
  flow.advance();
  CHECK(flow.choose(1).text() == "Before.\nDark.\nAfter.\n");
}

TEST_CASE("a trap is reported at the pick that loses the last way out") {
  const CheckReport report = checked(R"(VAR key = true
VAR laps = 0
-> hall
=== hall
~ laps++
Lap {laps}, {~dull|grey|cold}, {&left|right}, {first|again}, {RANDOM(1, 6)}.
+ [Yard] -> yard
+ {key} [Unlock] -> END
=== yard
+ [Hall] -> hall
* [Drop the key]
  ~ key = false
  -> yard
)");
  const Finding trap = only_finding(report);
  CHECK(trap.kind == Finding::Kind::Trap);
  CHECK_THAT(trap.message, Contains("after the choice 'Drop the key'") && Contains("story.ink:7"));
  CHECK(trap.replay.picks() == Picks{1, 2});
  CHECK(report.exhaustive);
}

TEST_CASE("a loop with no way out is a trap, though its states never repeat") {
  const std::string pit = "=== pit\n~ depth -= RANDOM(1, 3)\n{depth < -9: Deep.}\n+ [Dig] -> pit\n* [Shout] -> pit\n";
  const CheckReport report = checked("VAR depth = 0\n+ [Jump] -> pit\n+ [Slip] -> pit\n+ [Go] -> END\n" + pit);
  CHECK(only_finding(report).where.knot == "pit");
  CHECK(only_finding(report).replay.picks() == Picks{1});
  CHECK_THAT(checked("VAR depth = 0\n-> pit\n" + pit), finds_nothing());
}

TEST_CASE("what is not shown to be a trap is not reported") {
  CHECK_THAT(checked("- (top)\n+ [Again] -> top\n"), finds_nothing() && is_exhaustive());
  CHECK_THAT(checked("+ [Go] -> END\n+ [Stay]\n- (top)\n+ [Again] -> top\n", {.traps = false}), finds_nothing());
  const CheckReport far =
      checked("VAR n = 0\n+ [Go] -> END\n+ [Stay]\n- (top)\n~ n++\n{n > 90000000: -> END}\n+ [On] -> top\n");
  CHECK_THAT(far, finds_nothing());
  CHECK_THAT(bounds_of(far), Contains("states: it reached its limit"));
}

TEST_CASE("a value counts as read when it is printed into a string, or passed by reference") {
  const std::string loop = "- (top)\n+ [More]\n  ~ n++\n  -> top\n+ [Test]\n";
  const std::string head = "VAR n = 0\nVAR copy = 0\n" + loop;
  const std::string tail = "-> END\n=== function show()\n{n}\n=== function is(ref x)\n~ return x == 3\n";
  const std::string test =
      GENERATE("{\"{n}\" == \"3\": {1 / 0}}", "{\"{show()}\" == \"3\": {1 / 0}}", "{is(n): {1 / 0}}",
               "~ copy = n * 2\n+ + [On] {copy == 6: {1 / 0}}", "{7 / (n - 3)}");
  const Picks picks = only_finding(checked(head + test + '\n' + tail, {.most_states = 2000})).replay.picks();
  CHECK(Picks(picks.begin(), picks.begin() + 4) == Picks{1, 1, 1, 2});
}

TEST_CASE("text that is not reached says why") {
  const std::string source = R"(VAR n = 0
Start.
{n > 0: Never.}
+ [Go] -> END
+ {n} [Locked] -> vault
=== vault
Gold. -> END
=== attic
Dust. -> END
)";
  const CheckReport report = checked(source);
  CHECK(passages_that_are(report, Reach::Reached) == Texts{"Start.", "Go"});
  CHECK(passages_that_are(report, Reach::Impossible) == Texts{"{ Never.}", "Locked", "vault", "Gold."});
  CHECK(passages_that_are(report, Reach::Unlinked) == Texts{"attic", "Dust."});
  CHECK(report.lines() == Story::from_source(source).source_map().size());
  CHECK(passages_that_are(checked(source, {.flows = flows_at({"attic"})}), Reach::Reached) == Texts{"attic", "Dust."});
  const CheckReport random = checked(source, {.plays = 5, .random_only = true});
  CHECK(passages_that_are(random, Reach::Missed) == passages_that_are(report, Reach::Impossible));
}

TEST_CASE("it is exhaustive only if no random number from the host's seed decides anything") {
  CHECK_THAT(bounds_of(checked("{RANDOM(1, 2) == 1: Heads.|Tails.}\n", {.most_states = 500})), Contains("seeds"));
  CHECK(checked("~ SEED_RANDOM(7)\n{RANDOM(1, 2) == 1: Heads.|Tails.}\n").exhaustive);
  CHECK(checked("You roll {RANDOM(1, 6)}.\n").exhaustive);
  const CheckReport words = checked("{shuffle:\n- One.\n- Two.\n- Three.\n}\n");
  CHECK(words.exhaustive);
  CHECK(words.lines(Reach::Reached) == 3);
  const std::string ways = "{shuffle:\n- -> a\n- -> b\n}\n=== a\n-> END\n=== b\n-> END\n";
  CHECK_FALSE(checked(ways, {.most_states = 500}).exhaustive);
}

TEST_CASE("each value of a stub is tried at each call") {
  const std::string source = "EXTERNAL roll()\n+ [Throw]\n- {roll() == 3 and roll() == 2: {1 / 0}}\n";
  const CheckReport report = checked(source, {.stubs = {{"roll", {1, 2, 3}}}});
  CHECK(only_finding(report).replay.steps_text() == "1:3:2");
  CHECK(report.exhaustive);
  const CheckReport unanswered = checked(source, {.stubs = {{"roll", {}}}});
  CHECK_THAT(unanswered, finds_nothing());
  CHECK_THAT(bounds_of(unanswered), Contains("calls to 'roll'"));
}

TEST_CASE("timers run on a virtual clock") {
  const CheckReport report = checked(R"(INCLUDE troupe.ink
EXTERNAL timer_start(seconds)
-> wait_for_timer(timer_start(3600)) ->
- (ask)
<- offer_for_timer(timer_start(5), -> late)
+ [Again] -> ask
+ [Answer] -> END
=== late
Too late.
)");
  CHECK(only_finding(report).replay.steps_text() == "+3600s,A,+5s,A");
  CHECK(report.exhaustive);

  const CheckReport read = checked(
      "EXTERNAL timer_start(s)\nEXTERNAL timer_left(t)\n~ temp t = timer_start(8)\n+ [Cut]\n"
      "- {timer_left(t) < 3 and timer_left(t) > 0: {1 / 0}}\n");
  CHECK(only_finding(read).replay.steps_text() == "+4s,+2s,1");
  CHECK_THAT(bounds_of(read), Contains("clock"));
}

TEST_CASE("a check in one turn and a spend in the next is a race") {
  const std::string source = R"(VAR pies = 1
+ {pies > 0} [Order]
  + + [Pay]
      ~ pies--
+ [Leave]
- -> END
)";
  CHECK_THAT(checked(source, {.assertions = {"pies >= 0"}}), finds_nothing() && is_exhaustive());
  const CheckReport report = checked(source, {.flows = flows_at({"", ""}), .assertions = {"pies >= 0"}});
  CHECK(only_finding(report).where.line == 4);
  CHECK(only_finding(report).replay.steps.size() == 6);
  CHECK(report.exhaustive);

  const std::string at_once = "VAR pies = 1\n+ {pies > 0} [Buy]\n  ~ pies--\n+ [Leave]\n- -> END\n";
  CHECK_THAT(checked(at_once, {.flows = flows_at({"", "", ""}), .assertions = {"pies >= 0"}}),
             finds_nothing() && is_exhaustive());
}

TEST_CASE("flows that wait for each other are one finding") {
  const std::string source = R"(INCLUDE troupe.ink
VAR pan = true
VAR pot = true
-> END
=== cook
+ [Pan]
- -> take(pan, -> pan_free) ->
+ [Pot]
- -> take(pot, -> pot_free) -> finish
=== baker
+ [Pot]
- -> take(pot, -> pot_free) ->
+ [Pan]
- -> take(pan, -> pan_free) -> finish
=== take(ref thing, -> free)
-> wait_until(free) ->
~ thing = false
->->
=== finish
~ pan = true
~ pot = true
-> END
=== function pan_free()
~ return pan
=== function pot_free()
~ return pot
)";
  const Finding deadlock = only_finding(checked(source, {.flows = flows_at({"cook", "baker"})}));
  CHECK(deadlock.where.line == 16);
  CHECK_THAT(deadlock.message, Contains("sleeps for ever") && Contains("flow B sleeps"));
  CHECK(deadlock.replay.steps.size() == 6);
  CHECK_THAT(checked(source, {.flows = flows_at({"cook", "cook"})}), finds_nothing() && is_exhaustive());
}

TEST_CASE("a flow that keeps waking does not sleep for ever") {
  CHECK_THAT(
      checked("INCLUDE troupe.ink\nEXTERNAL timer_start(s)\n- (top) Tick.\n-> wait_for_timer(timer_start(1)) -> top\n"),
      finds_nothing() && is_exhaustive());
  CHECK_THAT(checked("INCLUDE troupe.ink\n-> wait_until(-> never) -> END\n=== function never()\n~ return false\n"),
             finds("sleeps for ever"));
}

}  // namespace troupe::test
