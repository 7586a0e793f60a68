#include "edit_replay.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "patch.hpp"
#include "save/support.hpp"

namespace saves::replay {
namespace {

constexpr std::string_view callees = R"(
=== errand
A porter stops you with a parcel.
It is heavier than it looks.
+ [Carry it] You haul it across the yard.
+ [Refuse] He shrugs.
- The porter moves on.
->->
=== function bells()
A bell rings in the tower.
Another answers from the harbour.
Then all is quiet.
=== beggar(-> back)
A beggar rattles his cup.
He has only one boot.
* [Give a coin] He blesses you.
+ [Look away] He spits.
- -> back
)";
constexpr std::array first_lines_of_callees{"A porter stops you with a parcel.", "A bell rings in the tower.",
                                            "A beggar rattles his cup."};

/// How a story enters the scene and leaves it.
struct Setting {
  std::string_view name;
  std::string_view ink;
};

constexpr std::array settings{
    Setting{"knot", "-> scene\n=== leave\nThe road goes on.\n-> END\n"},
    Setting{"tunnel", "Day breaks.\n-> scene ->\nThe road goes on.\n-> END\n=== leave\n->->\n"},
    Setting{"thread", "Day breaks.\n<- scene\n-> DONE\n=== leave\nThe road goes on.\n-> END\n"},
};

/// A point at which a game can be saved.
struct Stop {
  std::size_t picks;  ///< How many came before it.
  std::size_t lines;  ///< How many were said since the last pick, apart from added ones.
  Turn turn;
  std::string save;
};

struct Game {
  std::vector<std::size_t> picks;
  std::vector<Stop> stops;
};

/// Plays line by line to the end. `pick` is given an offer and how many came before it.
Game play(const Story& story, const Texts& added, const auto& pick) {
  Game game;
  DirectFlow flow(story);
  std::size_t lines = 0;
  for (Turn turn = flow.advance(Pace::Line);;) {
    REQUIRE(turn.error.empty());
    for (const Line& line : turn.lines) lines += std::ranges::count(added, line.text) == 0 ? 1 : 0;
    game.stops.push_back({game.picks.size(), lines, turn, flow.save_flow_state().json});
    if (turn.ended()) return game;
    if (turn.status == Status::Choosing) {
      game.picks.push_back(pick(turn, game.picks.size()));
      lines = 0;
      turn = flow.choose(game.picks.back(), Pace::Line);
    } else {
      turn = flow.advance(Pace::Line);
    }
  }
}

std::size_t index_of(const Turn& turn, const std::string& words) {
  const Texts texts = offered(turn);
  const auto found =
      std::ranges::find_if(texts, [&](const std::string& text) { return text.find(words) != std::string::npos; });
  CAPTURE(words, texts);
  REQUIRE(found != texts.end());
  return static_cast<std::size_t>(found - texts.begin());
}

/// The stop of another game that stands for this one.
const Stop& counterpart(const Stop& stop, const Game& game) {
  const auto found = std::ranges::find_if(game.stops, [&](const Stop& other) {
    return other.picks == stop.picks && other.turn.status == stop.turn.status &&
           (stop.turn.status == Status::Choosing || other.lines == stop.lines);
  });
  REQUIRE(found != game.stops.end());
  return *found;
}

std::string with_tags(const auto& worded) {
  std::string text = worded.text;
  for (const std::string& tag : worded.tags) text += " #" + tag;
  return text + '\n';
}

/// All that a player sees from here on.
std::string transcript(DirectFlow& flow, std::span<const std::size_t> picks) {
  std::string text;
  Turn turn = flow.last_turn();
  turn.lines.clear();
  if (turn.status == Status::Ready) turn = flow.advance();
  for (;; picks = picks.subspan(1)) {
    for (const Line& line : turn.lines) text += with_tags(line);
    for (const Choice& choice : turn.choices) text += "* " + with_tags(choice);
    if (picks.empty() || picks.front() >= turn.choices.size()) return text + turn.error;
    turn = flow.choose(picks.front());
  }
}

void check_patch(const Patch& patch, const EditedScene& scene, const Texts& added) {
  const Game old_game = play(
      patch.before, {}, [&](const Turn& turn, std::size_t count) { return index_of(turn, scene.route.at(count)); });
  REQUIRE(old_game.picks.size() == scene.route.size());
  const Game new_game =
      play(patch.after, added, [&](const Turn&, std::size_t count) { return old_game.picks.at(count); });
  for (const std::string line : first_lines_of_callees) {
    INFO("the route must stop after: " << line);
    REQUIRE(std::ranges::any_of(old_game.stops, [&](const Stop& stop) { return stop.turn.text() == line + '\n'; }));
  }

  for (const Stop& stop : old_game.stops) {
    if (stop.turn.ended()) break;
    INFO("saved " << (stop.turn.choices.empty() ? "between lines" : "at an offer") << ", after " << stop.picks
                  << " picks and the line: " << stop.turn.text());
    const auto picks = std::span(old_game.picks).subspan(stop.picks);
    Resumed native(patch.after, counterpart(stop, new_game).save);
    const std::string expected = transcript(native.flow, picks);
    for (const Carry carry : both_carries) {
      Carried game = patch.apply(stop.save, carry);
      CAPTURE(name_of(carry), game.report.reason, game.report.dropped_choices);
      REQUIRE(game.report.resumed);
      REQUIRE(game.report.dropped_choices.empty());
      REQUIRE(transcript(game.flow, picks) == expected);
    }
  }
}

}  // namespace

void check_every_save(const EditedScene& scene) {
  for (const Setting& setting : settings) {
    const Patch patch = Patch::from_diff(fmt::format("{}{}{}", setting.ink, scene.diff, callees));
    DYNAMIC_SECTION("as a " << setting.name << ", unedited") { check_patch({patch.before, patch.before}, scene, {}); }
    DYNAMIC_SECTION("as a " << setting.name << ", edited") { check_patch(patch, scene, scene.added); }
  }
}

}  // namespace saves::replay
