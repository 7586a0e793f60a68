#include "vm/runaway_stories.hpp"
#include "vm/support.hpp"

namespace troupe::test {
namespace {

Turn turn_under(const Limits& limits, const std::string& source, Pace pace = Pace::Turn) {
  return start_for_runaways(direct(Story::from_source(source)).limits(limits)).spawn().advance(pace);
}

/// How often a loop goes round before its step runs out of work.
int rounds_of(const std::string& before, const std::string& body) {
  const Story story =
      Story::from_source(fmt::format("INCLUDE troupe.ink\nEXTERNAL echo(x)\nVAR rounds = 0\nVAR v = 0\nVAR w = "
                                     "0\n{}\n- (again)\n~ rounds++\n{}\n-> again\n",
                                     before, body));
  DirectWorld world = start_for_runaways(direct(story).limits({.step_jumps = 100'000}));
  CHECK_THAT(world.spawn().advance().error, Contains("Limits::step_jumps"));
  return world.get("rounds").as<int>();
}

}  // namespace

TEST_CASE("each kind of runaway story faults at a limit, with a turn that can be read") {
  const Limits limits{.step_jumps = 40'000, .call_depth = 1000, .output_bytes = 1 << 20, .memory_bytes = 2 << 20};
  for (const Runaway& runaway : runaway_stories(12)) {
    INFO(runaway.name);
    const Turn turn = turn_under(limits, runaway.source, runaway.pace);
    CHECK_THAT(turn.error, Contains("Limits::"));
    CHECK(turn.lines.size() <= 100);
    CHECK(turn.text().size() <= 101'000);
    CHECK(turn.cues.size() <= 1000);
  }
}

TEST_CASE("a step's work is counted by its size, and not by its jumps alone") {
  const int plain = rounds_of("", "");
  CHECK(plain > 100'000);
  std::string straight;
  for (int line = 0; line < 100; ++line) straight += "~ v++\n";
  const std::string array = "- (fill)\n~ v = troupe_push(v, 0)\n{troupe_length(v) < 200: -> fill}";
  CHECK(rounds_of("", straight) < plain / 40);
  // Which way a condition went is not logged for long, though it reads the world and comes before a choice.
  CHECK(rounds_of("", "{rounds < 0:\n+ [a] -> END\n}") > plain / 5);
  CHECK(rounds_of("", "~ w = echo(1)") < plain / 10);
  CHECK(rounds_of(array, "~ w = echo(v)") < plain / 1000);
  CHECK(rounds_of(array, "~ w = troupe_remove(v, 7)") < plain / 20);
}

TEST_CASE("a line counts what it takes in a turn, and a runaway's turn keeps only its start") {
  const Turn turn =
      turn_under({.output_bytes = 4 << 20}, "VAR i = 0\nFirst.\n- (again)\n~ i++\na\n{i < 200000: -> again}\n");
  CHECK_THAT(turn.error, Contains("Limits::output_bytes"));
  REQUIRE(turn.lines.size() == 100);
  CHECK(turn.lines[0].text == "First.");
  CHECK_THAT(turn.warnings.at(0), Contains("only the start"));

  CHECK(turn_under({.output_bytes = 10'000}, "a<>\n- (again)\né<>\n-> again\n").lines.at(0).text.size() == 999);
  CHECK(first_turn("VAR i = 0\n- (again)\n~ i++\na\n{i < 500: -> again}\n{1 / (i - i)}\n").lines.size() == 500);
}

TEST_CASE("a flow's memory is bounded across its steps, and only what it still holds counts") {
  const Story story = Story::from_source(R"(
VAR s = "0123456789"
VAR kept = ""
- (grow)
~ s += s
{grow < 12: -> grow}
-> step(s) ->
=== step(x)
+ [Keep] -> step("a" + s) ->
+ [Replace]
    ~ kept = "a" + s
    -> step(x)
)");
  const WorldPolicy policy = GENERATE(WorldPolicy::globals(), WorldPolicy::isolated());
  DirectWorld world = direct(story).policy(policy).limits({.memory_bytes = 1 << 20}).start();
  DirectFlow flow = world.spawn();
  flow.advance();
  for (int step = 0; step < 100; ++step) REQUIRE(flow.choose(1).error.empty());
  int steps = 0;
  while (steps < 100 && flow.choose(0).error.empty()) ++steps;
  CHECK_THAT(flow.last_turn().error, Contains("Limits::memory_bytes"));
  CHECK(steps >= 20);  // Each holds 40 KiB.
  CHECK(steps <= 26);
  CHECK(flow.jump("step", {0}).error.empty());
}

TEST_CASE("values that share their parts are counted once") {
  const std::string source = R"(
INCLUDE troupe.ink
{down(0, 1000)}
=== function down(array, n)
{n == 0:
  ~ return troupe_length(array)
}
~ return down(troupe_push(array, n), n - 1)
)";
  CHECK(turn_under({.memory_bytes = 4 << 20}, source).text() == "1000\n");
}

}  // namespace troupe::test
