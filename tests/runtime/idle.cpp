// Waiting for a time costs nothing until it comes.

#include <chrono>

#include "runtime/fixture.hpp"

namespace troupe::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a condition that reads timer_left is checked only when its answer could change") {
  struct Case {
    std::string condition;
    Time holds_at;
    std::size_t most_checks;
  };
  const Case tried = GENERATE(values<Case>({
      {"timer_left(t) <= 0", 60s, 3},
      {"timer_left(t) <= 45", 15s, 3},
      {"timer_left(t) < margin", 50s + 10ms, 3},
      {"not timer_left(t)", 60s, 3},
      {"(60 - timer_left(t)) * 2.0 / 4 >= 10", 20s, 3},
      {"-timer_left(t) + 55 >= 0 && margin > 0", 5s, 3},
      {"MAX(timer_left(t), 20) <= 30", 30s, 3},
      {"timer_left(t) <= half(timer_left(u))", 30s, 3},
      {"timer_left(t) % 25 <= 2", 8s, 3},
      {"INT(timer_left(t)) == 56", 3s + 10ms, 10},
      {"POW(timer_left(t), 2) <= 3481", 1s, 25},
      {"whole(timer_left(t)) == 58", 1s + 50ms, 25},
      {R"("{timer_left(t)}" ? "58.")", 1s + 50ms, 25},
  }));
  INFO(tried.condition);
  std::size_t checks = 0;
  TestRuntime runtime;
  const World world = runtime
                          .world(ink(R"(
INCLUDE troupe.ink
EXTERNAL timer_start(s)
EXTERNAL timer_left(t)
EXTERNAL whole(x)
VAR t = 0
VAR u = 0
VAR margin = 10
~ t = timer_start(60)
~ u = timer_start(90)
-> wait_until(-> is_time) -> END
=== function half(x)
~ return x / 2
=== function is_time
~ return )" + tried.condition))
                          .kind(Timer{})
                          .pure("whole", [](double number) { return static_cast<int>(number); })
                          .journal([&](const JournalRecord& record) { checks += record.flow ? 1 : 0; })
                          .start();
  const Flow flow = world.spawn();
  REQUIRE(flow.advance().get().status == Status::Sleeping);
  const auto pass = [&](Time time) {
    runtime.advance_clock(time);
    runtime.settle();
  };
  while (runtime.now() + 2s < tried.holds_at) pass(500ms);
  while (flow.last_turn().get().status == Status::Sleeping && runtime.now() <= tried.holds_at) pass(10ms);
  CHECK(runtime.now() == tried.holds_at);
  CHECK(checks <= tried.most_checks);
}

}  // namespace
}  // namespace troupe::test
