#include "vm/support.hpp"

namespace troupe::test {
namespace {

/// Runs `body` `count` times, with `v` as a variable to work on.
std::string loop_story(std::string_view body, std::size_t count) {
  return fmt::format("INCLUDE troupe.ink\nVAR v = 0\nVAR i = 0\n- (again)\n{}\n~ i++\n{{i < {}: -> again}}\n-> END\n",
                     body, count);
}

void check_limit(std::string_view name, const Limits& limits, const std::string& within, const std::string& past) {
  INFO(name);
  CHECK(first_turn(within, limits).error.empty());
  const Turn turn = first_turn(past, limits);
  CHECK(turn.status == Status::Faulted);
  CHECK_THAT(turn.error, Contains(fmt::format("Limits::{}", name)) && Contains("story.ink:"));
}

}  // namespace

TEST_CASE("a story runs up to each limit, and faults just past it") {
  const auto recursion = [](int depth) {
    return fmt::format("~ down({})\n=== function down(n)\n{{n > 1:\n~ down(n - 1)\n}}\n", depth);
  };
  check_limit("call_depth", {.call_depth = 100}, recursion(100), recursion(101));

  const auto concatenation = [](std::size_t size) { return loop_story("{i == 0:\n~ v = \"\"\n}\n~ v += \"x\"", size); };
  check_limit("string_bytes", {.string_bytes = 100}, concatenation(100), concatenation(101));
  const auto interpolation = [](std::size_t size) { return "~ temp s = \"{1}" + std::string(size - 1, 'x') + "\"\n"; };
  check_limit("string_bytes", {.string_bytes = 100}, interpolation(100), interpolation(101));

  check_limit("output_bytes", {.output_bytes = 100}, std::string(100, 'x'), std::string(101, 'x'));
  check_limit("collection_items", {.collection_items = 50}, loop_story("~ v = troupe_push(v, i)", 50),
              loop_story("~ v = troupe_push(v, i)", 51));
  check_limit("collection_depth", {.collection_depth = 10}, loop_story("~ v = troupe_push(0, v)", 10),
              loop_story("~ v = troupe_push(0, v)", 11));

  // Each time round is some instructions, and a guard to log.
  check_limit("step_jumps", {.step_jumps = 20'000}, loop_story("", 2'000), loop_story("", 21'000));

  // Each call holds a temporary. They are counted every few thousand jumps.
  check_limit("stack_values", {.stack_values = 10'000}, recursion(10'000), recursion(20'000));
}

TEST_CASE("the default limits stop each kind of runaway story") {
  const std::vector<std::pair<std::string, std::string>> runaways{
      {"call_depth", "~ f()\n=== function f\n~ f()\n"},
      {"call_depth", "-> t ->\n=== t\n-> t ->\n->->\n"},
      {"call_depth", "-> t\n=== t\n<- t\n-> DONE\n"},
      {"string_bytes", "VAR s = \"x\"\n- (again)\n~ s += s\n-> again\n"},
      {"output_bytes", "- (again)\n" + std::string(1000, 'x') + "\n-> again\n"},
      {"output_bytes", "-> k\n=== k\n<- offer\n-> k\n=== offer\n+ " + std::string(1000, 'x') + "\n-> END\n"},
      {"memory_bytes", "INCLUDE troupe.ink\nVAR v = 0\n- (again)\n~ v = troupe_push(v, v)\n-> again\n"},
  };
  for (const auto& [limit, source] : runaways) CHECK_THAT(first_turn(source).error, Contains("Limits::" + limit));
}

TEST_CASE("work on long strings counts towards a step's limit, and appending to one costs only what is added") {
  const Limits limits{.step_jumps = 200'000};
  const std::string grow = "{i == 0:\n~ v = \"\"\n}\n~ v += \"0123456789\"\n";
  CHECK(first_turn(loop_story(grow, 10'000), limits).error.empty());
  CHECK_THAT(first_turn(loop_story(grow + "~ temp found = v ? \"x\"", 10'000), limits).error, Contains("step_jumps"));
}

TEST_CASE("what appending counts does not depend on whether another flow has appended to the same string") {
  const Story story = Story::from_source(R"(
VAR log = ""
#@local
VAR rounds = 0
-> DONE
=== fill
~ log += "0123456789"
~ rounds++
{rounds < 1000: -> fill}
-> END
=== spend
~ temp longer = log + ""
~ longer += "x"
~ temp other = log + "y"
~ longer += "z"
- (again)
~ rounds++
-> again
)");
  DirectWorld world = direct(story).limits({.step_jumps = 20'000}).start();
  REQUIRE(world.spawn("fill").advance().ended());
  const auto rounds_until_fault = [&] {
    DirectFlow flow = world.spawn("spend");
    CHECK_THAT(flow.advance().error, Contains("step_jumps"));
    return flow.get("rounds");
  };
  const Value first = rounds_until_fault();
  CHECK(first != 0);
  CHECK(rounds_until_fault() == first);
}

}  // namespace troupe::test
