// Ticks on real threads, with enough flows that they run in batches.

#include <algorithm>
#include <string>
#include <vector>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <troupe/troupe.hpp>

namespace {

constexpr int crowd = 500;

troupe::Story counting_story() {
  return troupe::Story::from_source(R"(
EXTERNAL report(number)
VAR total = 0
#@local
VAR turns = 0
-> DONE
=== count(number) ===
~ turns++
Turn {turns}.
{number % 2 == 0:
    ~ report(number)
    ~ total++
}
Total {total}.
+ [Again] -> count(number)
)");
}

}  // namespace

TEST_CASE("a tick's readers see its start, and its writers run once each, in flow order") {
  std::vector<int> reported;
  troupe::Runtime runtime({.threads = GENERATE(1U, 4U)});
  const troupe::World world = runtime.world(counting_story())
                                  .lockstep()
                                  .action("report", [&](int number) { reported.push_back(number); })
                                  .start();
  for (int number = 0; number < crowd; ++number) world.spawn("count", {number});

  std::vector<troupe::Move> moves;
  for (int round = 0; round < 3; ++round) {
    std::ranges::reverse(moves);
    const troupe::TickResult tick = world.tick(std::exchange(moves, {})).get();
    REQUIRE(tick.turns.size() == crowd);
    std::vector<int> writers;
    for (int number = 0; number < crowd; ++number) {
      if (number % 2 == 0) writers.push_back(number);
      const int total = round * crowd / 2 + (number % 2 == 0 ? number / 2 + 1 : 0);
      REQUIRE(tick.turns[number].text() == fmt::format("Turn {}.\nTotal {}.\n", round + 1, total));
      moves.emplace_back(tick.turns[number].choices.at(0).pick);
    }
    CHECK(std::exchange(reported, {}) == writers);
  }
}

TEST_CASE("a tick refuses a stale, second or despawned flow's move, and makes the rest") {
  troupe::Runtime runtime;
  const troupe::World world = runtime.world(counting_story()).lockstep().action("report", [](int) {}).start();
  for (int number = 0; number < 4; ++number) world.spawn("count", {number});
  std::vector<troupe::Pick> picks;
  picks.reserve(4);
  for (const troupe::TickResult tick = world.tick().get(); const troupe::Turn& turn : tick.turns)
    picks.push_back(turn.choices.at(0).pick);
  ++picks[0].turn.number;
  world.find(picks[2].turn.flow)->despawn();

  const troupe::TickResult tick = world.tick({picks[3], picks[2], picks[1], picks[1], picks[0]}).get();
  REQUIRE(tick.refused.size() == 3);
  using enum troupe::ErrorCode;
  for (std::size_t index = 0; const troupe::ErrorCode code : {Stale, Stale, Gone}) {
    CHECK(tick.refused[index].flow == picks[index].turn.flow);
    CHECK(tick.refused[index++].error.code() == code);
  }
  REQUIRE(tick.turns.size() == 2);
  CHECK(tick.turns[0].id.flow == picks[1].turn.flow);
  CHECK(tick.turns[1].id.flow == picks[3].turn.flow);
}
