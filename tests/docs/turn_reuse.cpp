// The manual's sample of a turn that is filled again, and what that must give.

#include <cstdint>
#include <sstream>
#include <string>

#include <catch2/catch.hpp>

#include <troupe/testing.hpp>
#include <troupe/troupe.hpp>

namespace turn_reuse {

TEST_CASE("the manual's loop with one turn") {
  troupe::DirectFlow flow(troupe::Story::from_source("One.\n* [On]\n- Two.\n* [On]\n- -> END\n"));
  std::ostringstream out;

  troupe::Turn turn;
  for (flow.advance_into(turn); !turn.ended(); flow.choose_into(turn, 0)) out << turn.text();

  CHECK(out.str() == "One.\nTwo.\n");
}

TEST_CASE("a turn that is filled again has nothing left of the one before") {
  const troupe::Story story = troupe::Story::from_source(R"(
EXTERNAL sound(x)
EXTERNAL ask()
VAR stock = 1
- (top)
+ [Long, with tags # rare # odd]
    A line that is too long for a string to hold by itself. # loud
    ~ sound(1)
    Second. # a # b
    Third {unset}.
    ~ temp unset = 0
    ++ [One] -> top
+ [Short]
    Hm.
    -> top
+ {stock > 0} [Stale] -> top
+ [Ask]
    ~ ask()
    -> top
+ [Fault] {1 / (stock - stock)}
    -> top
)");
  const auto start = [&] { return troupe::direct(story).cue("sound").async("ask").start(); };
  troupe::DirectWorld fresh_world = start();
  troupe::DirectWorld reusing_world = start();
  troupe::DirectFlow fresh = fresh_world.spawn();
  troupe::DirectFlow reusing = reusing_world.spawn();
  const std::uint32_t era = reusing.last_turn().id.era;  // Each world has its own.
  troupe::Turn expected;
  troupe::Turn turn;
  std::string seen;
  for (std::size_t step = 0; step < 200; ++step) {
    if (expected.choices.empty()) {
      fresh.reset();
      reusing.reset();
      expected = fresh.advance();
      reusing.advance_into(turn);
    } else {
      for (troupe::DirectWorld* world : {&fresh_world, &reusing_world}) world->set("stock", step % 3 != 0 ? 1 : 0);
      const std::size_t index = (step * step / 7) % expected.choices.size();
      expected = fresh.choose(index);
      reusing.choose_into(turn, turn.choices.at(index).pick);
    }
    REQUIRE(troupe::testing::describe(turn) == troupe::testing::describe(expected));
    REQUIRE(turn.lines == expected.lines);
    REQUIRE(turn.warnings == expected.warnings);
    REQUIRE(turn.id == troupe::TurnId{expected.id.flow, expected.id.number, era});
    for (std::size_t index = 0; index < turn.choices.size(); ++index)
      REQUIRE(turn.choices[index].tags == expected.choices[index].tags);
    seen += troupe::testing::describe(turn);
  }
  for (const char* sign : {"sound", "ask", "division by zero", "pick refused"}) CHECK_THAT(seen, Catch::Contains(sign));

  CHECK_THROWS(reusing.choose_into(turn, 99));
  CHECK(troupe::testing::describe(turn) == troupe::testing::describe(expected));
}

}  // namespace turn_reuse
