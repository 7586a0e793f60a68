// Stories are drawn from a model, saved at many points, edited at random, and held to what the model says.
// Each seed makes 30 saves, so TROUPE_SEEDS=3400 checks over 100,000. It then prints its totals.
// TROUPE_SEED prints one seed's stories as they are, and what was missed.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <troupe/testing.hpp>

#include "patch.hpp"
#include "prose.hpp"
#include "save/support.hpp"
#include "story_author.hpp"
#include "story_edits.hpp"
#include "story_judge.hpp"
#include "story_model.hpp"
#include "story_reader.hpp"

namespace saves::model {
namespace {

constexpr std::uint64_t usual_seeds = 100;
constexpr std::size_t saves_per_seed = 30;
constexpr std::size_t most_edits = 24;
/// A short walk shows the calls that a flow is inside. A long one meets most of the choices that it has used.
constexpr std::size_t short_walk = 6;
constexpr std::size_t long_walk = 60;
constexpr std::size_t misses_shown = 20;

/// A save, and the truth about it.
struct SavedGame {
  std::string json;
  Reader reader;

  [[nodiscard]] bool at_offer() const { return !reader.offer.empty(); }
};

/// Plays at random, line by line, and saves now and then.
std::vector<SavedGame> play_and_save(const Story& story, const Index& model, Id start, Dice& dice) {
  std::vector<SavedGame> games;
  DirectFlow flow(story);
  Judge judge(model, {.at = start});
  for (Turn turn = flow.advance(Pace::Line); games.size() < saves_per_seed;) {
    if (!judge.accepts(turn)) FAIL("before any edit, " << judge.objection());
    const bool choosing = turn.status == Status::Choosing;
    if (dice.one_in(choosing ? 3 : 6)) games.push_back({flow.save_flow_state().json, judge.reader()});
    if (choosing) {
      const std::size_t pick = dice.below(turn.choices.size());
      judge.choose(pick);
      turn = flow.choose(pick, Pace::Line);
    } else {
      turn = flow.advance(Pace::Line);
    }
  }
  return games;
}

/// Where a saved flow may stand in the edited story.
struct Truth {
  std::vector<Reader> readers;  ///< Any will do. With none, it must not resume.
  bool survived = false;        ///< It ought to resume.
};

/// What was to come after a line: a statement, and before it any pages, headings and diverts that lead there.
std::vector<Id> next_statements(const Index& story, Id line) {
  std::vector<Id> path{story.after(line)};
  for (;;) {
    const Node& node = story[path.back()];
    if (node.kind == Kind::Divert) {
      path.push_back(node.target);
    } else if (node.kind == Kind::Chapter || node.kind == Kind::Page || node.kind == Kind::Heading) {
      path.push_back(story.inside(node.id));
    } else {
      return path;
    }
  }
}

Truth truth_of(const SavedGame& game, const Index& before, const Index& after) {
  Truth truth;
  const auto may_stand_at = [&](Id id) {
    truth.readers.push_back(game.reader);
    truth.readers.back().at = id;
  };
  if (!std::ranges::all_of(game.reader.calls, [&](Id call) { return after.has(call); })) return truth;
  if (game.at_offer()) {
    if (!after.has(game.reader.at)) return truth;
    may_stand_at(game.reader.at);
    truth.readers.back().gather(after);
    truth.survived = std::ranges::any_of(game.reader.offer, [&](Id choice) {
      return !game.reader.used.contains(choice) && recognisable(after, choice);
    });
    return truth;
  }

  const Id line = game.reader.said;
  const std::vector<Id> next = next_statements(before, line);
  const bool intact = after.has(line) && (after[line].identified || after[line].wording == Wording::Kept);
  // Every page opens with a gather, which outlives it.
  const bool next_survives = after.has(next.back()) || before[next.front()].kind == Kind::Page;
  if (after.has(line) || next_survives) may_stand_at(after.after(line));
  // A line that is moved away by itself does not take the flow along.
  const bool lifted_out =
      after.has(line) && std::ranges::any_of(before.ids(), [&](Id other) {
        const bool led_to_it = before.after(other) == line || before.inside(other) == line;
        return led_to_it && (after.after(other) == next.front() || after.inside(other) == next.front());
      });
  for (const Id id : next) {
    if ((!intact || lifted_out) && after.has(id)) may_stand_at(id);
  }
  // A flow whose line is lost may stand before any next statement, but it is only required to for these.
  const Kind kind = before[next.front()].kind;
  const bool next_will_do = kind == Kind::Line || kind == Kind::Sequence || kind == Kind::Tunnel;
  truth.survived = recognisable(after, line) || (next_will_do && recognisable(after, next.front()));
  return truth;
}

/// Loads the saves of one seed into its edited story.
class Trial {
public:
  Trial(const Patch& patch, const Node& before, const Node& after, Dice& dice)
      : patch_(patch), before_(before), after_(after), hub_(after.children.front()), dice_(dice) {}

  void check(const SavedGame& game, Carry carry, std::size_t walk, Tally& tally) {
    const Truth truth = truth_of(game, before_, after_);
    Carried loaded = patch_.apply(game.json, carry);
    const std::string what = fmt::format("{} of a save {}", name_of(carry), describe(game));
    INFO(what);
    if (truth.survived) tally.places.count(!loaded.report.resumed, "refused " + what);
    if (loaded.report.resumed) {
      if (truth.readers.empty()) FAIL("it resumed, though its place is gone");
      judge(loaded.flow.save_flow_state().json, truth.readers, walk, tally);
    } else {
      loaded.flow.jump(hub_.name);
      Reader reader{.at = hub_.id, .used = game.reader.used, .runs = game.reader.runs};
      for (std::size_t line = 0; line < loaded.flow.last_turn().lines.size(); ++line) reader.read(after_);
      judge(loaded.flow.save_flow_state().json, {reader}, walk, tally);
    }
  }

private:
  [[nodiscard]] std::string describe(const SavedGame& game) const {
    const Node& said = before_[game.reader.said];
    std::string text = fmt::format("{} '{}'", game.at_offer() ? "at the offer after" : "after the line",
                                   said.items.empty() ? said.text : said.items.front());
    for (const Id call : game.reader.calls) text += ", in " + before_[before_[call].target].name;
    return text;
  }

  /// Fails unless the flow in a save goes on as one of the readers does.
  void judge(const std::string& save, const std::vector<Reader>& readers, std::size_t walk, Tally& tally) {
    const std::uint64_t route = dice_.below(SIZE_MAX);
    std::string objections;
    for (const Reader& reader : readers) {
      Judge judge(after_, reader, tally);
      if (follows(save, judge, walk, Dice(route))) {
        tally = judge.tally();
        return;
      }
      objections += judge.objection() + '\n';
    }
    FAIL(objections);
  }

  /// Tries each choice of the first offer, and then walks on at random.
  bool follows(const std::string& save, Judge& judge, std::size_t walk, Dice dice) const {
    const auto load = [&] { return std::move(Resumed(patch_.after, save).flow); };
    const auto picks_well = [](DirectFlow& flow, Judge& by, std::size_t pick) {
      by.choose(pick);
      return by.accepts(flow.choose(pick));
    };
    DirectFlow flow = load();
    const bool at_offer = flow.status() == Status::Choosing;
    Turn turn = at_offer ? flow.last_turn() : flow.advance();
    if (at_offer) turn.lines.clear();
    if (!judge.accepts(turn)) return false;
    for (std::size_t pick = 0; at_offer && pick < turn.choices.size(); ++pick) {
      DirectFlow other_flow = load();
      Judge other_judge = judge;
      if (!picks_well(other_flow, other_judge, pick)) {
        judge = other_judge;
        return false;
      }
    }
    for (; walk > 0; --walk) {
      if (!picks_well(flow, judge, dice.below(flow.last_turn().choices.size()))) return false;
    }
    return true;
  }

  const Patch& patch_;
  Index before_;
  Index after_;
  const Node& hub_;
  Dice& dice_;
};

Tally check_seed(std::uint64_t seed, bool print_stories) {
  Dice dice(seed);
  Author author(dice);
  const Node before = author.story();
  const Node after = edited(before, 2 + dice.below(most_edits - 1), author, dice);
  const std::string old_ink = ink_of(before);
  const std::string new_ink = ink_of(after);
  const std::string stories = old_ink + "\nbecame\n\n" + new_ink;
  if (print_stories) fmt::print("{}\n", stories);
  INFO(stories << '\n' << testing::replay_hint(seed));
  const Patch patch{story_of(old_ink), story_of(new_ink)};

  Tally tally;
  Trial trial(patch, before, after, dice);
  const std::vector<SavedGame> games = play_and_save(patch.before, Index(before), before.children.front().id, dice);
  for (std::size_t index = 0; index < games.size(); ++index) {
    const bool is_late = index + both_carries.size() >= games.size();
    trial.check(games[index], both_carries[index % both_carries.size()], is_late ? long_walk : short_walk, tally);
  }
  return tally;
}

}  // namespace

TEST_CASE("no edit makes a flow resume at the wrong place, or a used choice hide another", "[random edits]") {
  const std::vector<std::uint64_t> seeds = testing::seeds(usual_seeds);
  const std::array kinds{std::pair{"places not resumed", &Tally::places},
                         std::pair{"used choices offered again", &Tally::used_choices},
                         std::pair{"sequences restarted", &Tally::sequences}};
  Tally total;
  for (const std::uint64_t seed : seeds) {
    const Tally tally = check_seed(seed, seeds.size() == 1);
    for (const auto& [name, kind] : kinds) {
      (total.*kind).chances += (tally.*kind).chances;
      for (const std::string& miss : (tally.*kind).misses)
        (total.*kind).misses.push_back(fmt::format("seed {}: {}", seed, miss));
    }
  }

  const bool scaled = seeds.size() != usual_seeds;
  if (scaled) fmt::print("{} saves, and no wrong match\n", seeds.size() * saves_per_seed);
  for (const auto& [name, kind] : kinds) {
    const auto& [chances, misses] = total.*kind;
    std::string summary = fmt::format("{}: {} of {}\n", name, misses.size(), chances);
    for (std::size_t index = 0; index < std::min(misses.size(), misses_shown); ++index)
      summary += "  " + misses[index] + '\n';
    if (scaled) fmt::print("{}", summary);
    // A few seeds are too few for a rate.
    if (seeds.size() < usual_seeds) continue;
    INFO(summary);
    CHECK(chances > 0);
    CHECK(misses.size() * 100 <= chances);
  }
}

}  // namespace saves::model
