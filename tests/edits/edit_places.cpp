// Where one save stands after an edit that changes what comes next, and the saves that must be refused.

#include <cstddef>
#include <string>

#include <catch2/catch.hpp>

#include "patch.hpp"
#include "save/support.hpp"

namespace saves::places {
namespace {

/// A game that is saved in the old version of a story.
struct Saved {
  std::string diff;       ///< As `Patch::from_diff` takes it.
  Texts picks = {};       ///< The save is at the offer that follows these,
  std::size_t lines = 0;  ///< or else after this many of the lines that do.
};

/// Gives `check` the game in the new version, once for each way of getting there.
void with_edit(const Saved& saved, const auto& check) {
  const Patch patch = Patch::from_diff(saved.diff);
  const auto pace = [&](std::size_t picks) {
    return picks == saved.picks.size() && saved.lines > 0 ? Pace::Line : Pace::Turn;
  };
  DirectFlow flow(patch.before);
  std::size_t picks = 0;
  flow.advance(pace(picks));
  for (const std::string& text : saved.picks) flow.choose(testing::pick(flow.last_turn(), text), pace(++picks));
  for (std::size_t line = 1; line < saved.lines; ++line) flow.advance(Pace::Line);
  REQUIRE(flow.status() == (saved.lines > 0 ? Status::Ready : Status::Choosing));

  for (const Carry carry : both_carries) {
    Carried game = patch.apply(flow.save_flow_state().json, carry);
    CAPTURE(saved.diff, name_of(carry), game.report.reason);
    check(game);
  }
}

void check_refused(const Saved& saved) {
  with_edit(saved, [](const Carried& game) {
    CHECK(!game.report.resumed);
    CHECK(!game.report.reason.empty());
    CHECK(game.flow.status() == Status::Ended);
  });
}

void check_goes_on(const Saved& saved, const std::string& text) {
  with_edit(saved, [&](Carried& game) {
    REQUIRE(game.report.resumed);
    CHECK(game.flow.advance().text() == text);
  });
}

}  // namespace

TEST_CASE("an offer that is gone is refused, though a like one stands elsewhere", "[edit kinds]") {
  SECTION("a scene later") {
    check_refused({R"(
  The train pulls out of Crewe.
< + [Onward]
< -
  A guard asks for tickets.
  * [Show yours] He clips it.
  - The lamps are lit.
> + [Onward]
> - You wake in Carlisle.
  -> END)"});
  }
  SECTION("among its twins") {
    check_refused({R"(
  The first slide shows a pyramid.
  + [Next]
  - The lecturer sips some water.
  * [Heckle] He ignores you.
< - The second slide is upside down.
< + [Next]
  - Somebody snores.
  * [Nudge him] He wakes.
  - The last slide shows a camel.
  + [Next]
  - -> END)",
                   {"Next", "Heckle"}});
  }
  SECTION("in another knot") {
    check_refused({R"(
< -> bakery
< === bakery
< Loaves cool on the rack.
< * [Buy something] You pay.
< * [Just look] You browse.
< - -> butcher
> -> butcher
  === butcher
  Hams hang from the beams.
  * [Buy something] You pay.
  * [Just look] You browse.
  - -> END)"});
  }
  SECTION("under another choice") {
    check_refused({R"(
  Two doors face you.
< * [Take the red door] A furnace glows.
<   * * [Go in] You step through.
<   * * [Turn back] You retreat.
  * [Try the cellar hatch] Water drips below.
    * * [Go in] You step through.
    * * [Turn back] You retreat.
  - -> END)",
                   {"Take the red door"}});
  }
}

TEST_CASE("the same answers under another question are refused", "[edit kinds]") {
  SECTION("in the same spot") {
    check_refused({R"(
  The captain sends for you.
< Will you take some tea?
< * [Yes] He pours a cup.
< * [No] He drinks alone.
> Did anyone aboard plot this mutiny?
> * [Yes] Three sailors hang at dawn.
> * [No] Irons are brought for you.
  - -> END)"});
  }
  SECTION("that was there before") {
    check_refused({R"(
< Will you take some tea?
< * [Yes]
< * [No]
< -
  The captain unrolls a chart.
  Do you know these waters?
  * [Yes]
  * [No]
  - -> END)"});
  }
}

TEST_CASE("a call that is gone is refused, though a like one stands elsewhere", "[edit kinds]") {
  const auto scene = [](const std::string& call, const std::string& callee) {
    return "You reach the inn.\n< " + call + "\nSupper is mutton.\n* [Sleep] You dream of wolves.\n" +
           "- Morning finds you at the ford.\n" + call + "\nThe water is low.\n* [Cross] -> END\n" + callee;
  };
  const std::string lines = "You check your pack.\nNothing is missing.\n";
  check_refused({scene("-> check ->", "=== check\n" + lines + "+ [Close it] ->->")});
  check_refused({.diff = scene("-> check ->", "=== check\n" + lines + "->->"), .lines = 2});
  check_refused({.diff = scene("~ check()", "=== function check()\n" + lines), .lines = 2});
  check_refused({.diff = scene("<- check", "=== check\n" + lines + "-> DONE"), .lines = 2});
}

TEST_CASE("a place between lines that are gone is refused, though like ones stand elsewhere", "[edit kinds]") {
  check_refused({.diff = R"(
  The duel is set for dawn.
< * [Choose pistols] Your second nods.
<   The case is opened.
<   Powder is measured out.
  * [Draw your sabre] Your second nods.
    The case is opened.
    Steel catches the light.
  - -> END)",
                 .picks = {"Choose pistols"},
                 .lines = 1});
}

TEST_CASE("a used choice that is gone hides no like one", "[edit kinds]") {
  with_edit({R"(
< Shall I light the fire?
< * [Yes] It catches at once.
< * [No] You shiver.
< -
  The maid curtseys.
  + [Wait]
  - Should the letter be posted?
  * [Yes] Off it goes.
  * [No] It stays on the tray.
  - -> END)",
             {"Yes"}},
            [](Carried& game) { CHECK(offered(take(game.flow, "Wait")) == Texts{"Yes", "No"}); });
}

TEST_CASE("an offer is gathered again, with its new wording, order, guards and siblings", "[edit kinds]") {
  with_edit({R"(
  VAR armed = false
  The thief kneels in the mud.
< * (first) [Spare him] He runs off.
< * [Search him] You find a locket.
< * [Draw your sword] He whimpers.
< * [Call the watch] Nobody comes.
> * [Search him] You find a locket.
> * [Ask his name] Tom, he says.
> * {armed} [Draw your sword] He whimpers.
> * (first) [Kill him] He falls.
  - -> END)"},
            [](Carried& game) {
              REQUIRE(offered(game.flow.last_turn()) == Texts{"Search him", "Ask his name", "Kill him"});
              CHECK(take(game.flow, "Kill him").text() == "He falls.\n");
            });
}

TEST_CASE("a flow goes on after the line that it said, or else before the next statement", "[edit kinds]") {
  const auto after_second_line = [](const std::string& middle) {
    return Saved{.diff = "The tide goes out.\n" + middle + "\nNight falls.\n-> END", .lines = 2};
  };
  check_goes_on(after_second_line("Crabs scuttle over the sand.\n> A gull dives.\nYou fill a bucket."),
                "A gull dives.\nYou fill a bucket.\nNight falls.\n");
  check_goes_on(after_second_line("Crabs scuttle over the sand.\n< You fill a bucket."), "Night falls.\n");
  check_goes_on(after_second_line("< Crabs scuttle over the sand.\nYou fill a bucket."),
                "You fill a bucket.\nNight falls.\n");
  check_goes_on(after_second_line("< Crabs scuttle over the sand.\n> Mussels cling to a wreck.\nYou fill a bucket."),
                "You fill a bucket.\nNight falls.\n");
  check_refused(after_second_line("< Crabs scuttle over the sand.\n< You fill a bucket."));
}

}  // namespace saves::places
