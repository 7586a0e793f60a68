// An int that grows past 2,147,483,647 turns negative.

#include "check/support.hpp"

namespace troupe::test {
namespace {

/// A loop that runs `body`, and has an error for a negative `n`.
std::string counting(std::string_view first, std::string_view body) {
  return fmt::format("VAR n = {}\n- (top)\n{}\n{{n < 0: {{1 / 0}}}}\n+ [Again] -> top\n+ [Leave] -> END\n", first,
                     body);
}

}  // namespace

TEST_CASE("a variable that can grow until it overflows is a bound") {
  const CheckReport report = checked("VAR n = 0\n- (top)\n~ n++\n{n < 0: Wrapped. -> END}\n+ [Again] -> top\n");
  CHECK_FALSE(report.exhaustive);
  CHECK(bounds_of(report) ==
        "overflow: it did not try what happens after 'n' grows past 2,147,483,647 and turns negative");
  CHECK(passages_that_are(report, Reach::Impossible).empty());
  CHECK(report.states < 10);
}

TEST_CASE("an overflow that a play can come to is tried") {
  CHECK(only_finding(checked(counting("0", "~ n += 500000000"))).replay.steps_text() == "1x4");
  CHECK(only_finding(checked(counting("2147483640", "~ n++"))).replay.steps_text() == "1x7");
}

TEST_CASE("additions that could overflow without a loop of choices are a bound too") {
  const std::string source = R"(VAR n = 1
+ [Poor]
+ [Rich]
  ~ n = 1000000000
- + [Earn]
- (earn)
~ n += 200000
{earn < 6000: -> earn}
{n < 0: Wrapped.}
-> END
)";
  CHECK_THAT(bounds_of(checked(source)), Contains("overflow"));
}

TEST_CASE("a number that cannot overflow, or is not read afterwards, is no bound") {
  const std::string source = GENERATE(counting("0", "~ n++\n{n > 3:\n~ n = 0\n}"), counting("0", "{top < 9:\n~ n++\n}"),
                                      counting("0", "{top < 0: Counts do not wrap.}"),
                                      "VAR n = 0\n{n < 0: Never.}\n- (top)\n~ n++\n+ [Again {n}] -> top\n");
  CAPTURE(source);
  CHECK_THAT(checked(source), testing::finds_nothing() && testing::is_exhaustive());
}

TEST_CASE("a trap says if an overflow may end it") {
  const auto trap = [](const std::string& leave) {
    return only_finding(checked("VAR n = 0\n- (top)\n~ n++\n+ [Wait] -> top\n+ {" + leave + "} [Go] -> END\n")).message;
  };
  CHECK_THAT(trap("n < 3"), Catch::EndsWith(", unless 'n' grows past 2,147,483,647 and turns negative"));
  CHECK_THAT(trap("top < 3"), !Contains("unless"));
}

}  // namespace troupe::test
