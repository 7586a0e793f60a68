// What an edit does to the calls that a flow is inside, and to their temporaries.

#include <boost/algorithm/string/replace.hpp>

#include "support.hpp"

namespace saves {
namespace {

constexpr std::string_view stall = R"(
VAR gold = 50
-> sell(10) ->
You have {gold}.
-> END
=== sell(price)
The seller waits.
+ [Buy for {price}]
  ~ gold -= price
- ->->
)";

/// What a flow that was saved at the stall is offered in an edited story, and what it says on buying.
std::string purchase(std::string_view before, const std::string& after) {
  Resumed game(after, saved_after(before, {}));
  if (!game.place().resumed) return game.place().reason;
  const std::string offer = offered(game.flow.last_turn()).at(0);
  return offer + ". " + game.flow.choose(0).text();
}

}  // namespace

TEST_CASE("a renamed parameter keeps its value, and a new one gets the constant that is passed") {
  CHECK(purchase(stall, boost::replace_all_copy(std::string(stall), "price", "cost")) == "Buy for 10. You have 40.\n");
  const std::string taxed = with(with(stall, "(price)", "(tax, price)"), "-= price", "-= price + tax");
  CHECK(purchase(stall, with(taxed, "(10)", "(2, 10)")) == "Buy for 10. You have 38.\n");
  CHECK_THAT(purchase(stall, with(taxed, "(10)", "(gold / 25, 10)")), Catch::Contains("new parameter, 'tax'"));
  CHECK_THAT(purchase(stall, "VAR price = 0\n" + with(with(stall, "(10)", ""), "(price)", "")),
             Catch::Contains("now a global"));
}

TEST_CASE("a knot that becomes a tunnel returns to its new call") {
  const std::string diverted = with(with(stall, "(10) ->\n", "(10)\n=== home\n"), "->->", "-> home");
  CHECK(purchase(diverted, std::string(stall)) == "Buy for 10. You have 40.\n");
}

TEST_CASE("a place that is moved into a tunnel returns from it") {
  constexpr std::string_view scene = "The smith looks up from the anvil.\n* [Ask for a horseshoe] He nods.\n- ";
  Resumed game("-> forge ->\nNight falls.\n-> END\n== forge\n" + std::string(scene) + "->->",
               saved_after(std::string(scene) + "Night falls.\n-> END", {}));
  CHECK(game.flow.choose(0).text() == "He nods.\nNight falls.\n");
}

TEST_CASE("a new temporary has the value that the statements on the way give it") {
  const std::string with_fee =
      with(with(stall, "The seller", "~ temp fee = 5\n~ fee = fee * 2\nThe seller"), "-= price", "-= price + fee");
  CHECK(purchase(stall, with_fee) == "Buy for 10. You have 30.\n");
}

TEST_CASE("an answer goes to an edited call only if what was worked out before it still fits") {
  const auto answered = [](std::string_view expression) -> std::string {
    const auto world_for = [](std::string_view text) {
      return direct(
                 story_of("EXTERNAL ask(game)\nThe dice roll.\n~ temp won = " + std::string(text) + "\nYou win {won}."))
          .async("ask")
          .start();
    };
    DirectFlow old = world_for(R"(10 + ask("dice"))").spawn();
    old.advance();
    DirectFlow flow = world_for(expression).spawn();
    if (!flow.load_flow_state(old.save_flow_state().json).report.flows.at(0).resumed) return "unresumable";
    return flow.resolve(flow.last_turn().call.value(), 5).text();
  };
  CHECK(answered(R"(10 + ask("cards"))") == "You win 15.\n");
  CHECK(answered(R"(10 + ask("dice") * 2)") == "You win 20.\n");
  CHECK(answered(R"(2 * ask("dice"))") == "unresumable");
}

}  // namespace saves
