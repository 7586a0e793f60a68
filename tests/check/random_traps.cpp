// Traps whose loops draw random numbers, so that with one seed their states never repeat.

#include "check/support.hpp"

namespace troupe::test {
namespace {

/// Without the key, only the `event` can lead out of the hall.
std::string hall_with(std::string_view event) {
  return fmt::format(R"(LIST weather = sun, rain, fog
VAR key = true
VAR mood = 0
-> hall
=== hall
{}
+ [Yard] -> yard
+ {{key}} [Unlock] -> END
=== yard
+ [Hall] -> hall
* [Drop the key]
  ~ key = false
  -> yard
)",
                     event);
}

}  // namespace

TEST_CASE("a loop is a trap if no draw leads out of it") {
  const std::string event = GENERATE(
      "{RANDOM(1, 1000000) == 7: A bell.}", "~ mood = RANDOM(1, 6)\n{mood + RANDOM(1, 6) > 12: -> END}",
      "{LIST_RANDOM((sun, rain)) == fog: -> END}", "{shuffle:\n- ~ mood = 1\n- ~ mood = 2\n}\n{mood == 3: -> END}",
      "{hall == 1:\n~ SEED_RANDOM(5)\n}\n{RANDOM(1, 6) > 6: -> END}");
  CAPTURE(event);
  const Finding trap = only_finding(checked(hall_with(event), {.most_states = 100'000}));
  CHECK_THAT(trap.message, Contains("no ending can be reached after the choice 'Drop the key'"));
  CHECK(trap.replay.picks() == Picks{1, 2});
}

TEST_CASE("a loop is no trap if any draw leads out of it, however unlikely") {
  const std::string event =
      GENERATE("{RANDOM(1, 2000000000) == 7: -> END}", "{RANDOM(1, 2000000000) < 2: -> END}",
               "{RANDOM(1, 2000000000) > 1999999999: -> END}", "~ mood = RANDOM(1, 2000000000)\n{mood == 7: -> END}",
               "{LIST_RANDOM((sun, rain)) == rain:\n~ mood++\n- else:\n~ mood = 0\n}\n{mood == 40: -> END}",
               "{shuffle:\n- ~ mood = 1\n- ~ mood = 2\n}\n{mood == 2 and RANDOM(1, 2000000000) == 7: -> END}");
  CAPTURE(event);
  CHECK_THAT(checked(hall_with(event), {.most_states = 100'000}), testing::finds_nothing());
}

TEST_CASE("what only a forced draw comes to is no finding, and is not reached") {
  const CheckReport report =
      checked(hall_with("{RANDOM(1, 2000000000) == 7: Lucky. {1 / 0}}"), {.most_states = 100'000});
  CHECK_THAT(report, testing::finds_nothing() && !testing::is_exhaustive());
  CHECK_THAT(bounds_of(report), !Contains("replays"));
  CHECK(passages_that_are(report, Reach::Missed).size() == 1);
}

TEST_CASE("a flow sleeps for ever if no draw of another's wakes it") {
  const auto with_die = [](int sides) {
    return checked(fmt::format(R"(INCLUDE troupe.ink
VAR open = false
=== guest
-> wait_until(-> is_open) -> END
=== porter
+ [Roll]
- ~ open = RANDOM(1, {}) == 7
-> porter
=== function is_open()
~ return open
)",
                               sides),
                   {.most_states = 100'000, .flows = flows_at({"guest", "porter"})});
  };
  CHECK_THAT(with_die(6), testing::finds("sleeps for ever"));
  CHECK_THAT(with_die(2'000'000'000), testing::finds_nothing());
}

}  // namespace troupe::test
