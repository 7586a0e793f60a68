// Under a translation that only puts accents on letters, any story must play as it does without.

#include <filesystem>
#include <random>
#include <sstream>

#include <boost/algorithm/string/replace.hpp>

#include "locale/support.hpp"
#include "vm/story_writer.hpp"

namespace troupe::test {
namespace {

Story under_pseudo(const Story& story) {
  MessageCatalog catalog = catalog_of(story, "en-XA");
  pseudo_translate(catalog, story);
  CHECK(check_catalog(story, {&catalog, 1}).empty());
  return translated(story, catalog);
}

/// Without what a translation may change: accents, spaces and the form of numbers.
std::string bare(std::string text) {
  static const auto accents = [] {
    const std::string letters =
        "a b c d e f g h i j k l m n o p q r s t u v w x y z A B C D E F G H I J K L M N O P Q R S T U V W X Y Z";
    std::istringstream plain(letters);
    std::istringstream accented(flow_in(under_pseudo(Story::from_source(letters)), "en-XA").advance().text());
    std::map<std::string, std::string> all;
    for (std::string letter, with_accent; plain >> letter && accented >> with_accent;) all[with_accent] = letter;
    return all;
  }();
  for (const auto& [with_accent, letter] : accents) boost::replace_all(text, with_accent, letter);
  std::erase_if(text, [](char c) { return std::string_view(" \t,.0123456789E+-").find(c) != std::string_view::npos; });
  return text;
}

struct Tally {
  std::size_t lines = 0;
  std::size_t untouched = 0;
};

void play_both(const Story& story, std::uint32_t seed, Pace pace, Tally& tally) {
  DirectFlow plain = flow_for(story);
  DirectFlow pseudo = flow_in(under_pseudo(story), "en-XA");
  std::minstd_rand random(seed);
  Turn expected = plain.advance(pace);
  Turn turn = pseudo.advance(pace);
  for (int steps = 0; steps < 40; ++steps) {
    REQUIRE(bare(page_of(turn)) == bare(page_of(expected)));
    REQUIRE(turn.status == expected.status);
    for (std::size_t index = 0; index < turn.lines.size(); ++index) {
      REQUIRE(turn.lines[index].tags == expected.lines[index].tags);
      if (std::ranges::none_of(expected.lines[index].text, [](char c) { return c >= 'a' && c <= 'z'; })) continue;
      ++tally.lines;
      tally.untouched += turn.lines[index].text == expected.lines[index].text ? 1 : 0;
    }
    if (steps % 4 == 0) REQUIRE(pseudo.save_flow_state().json == plain.save_flow_state().json);
    if (turn.ended() || turn.status == Status::Sleeping) return;
    const std::size_t pick = random();
    const auto step = [&](DirectFlow& flow, const Turn& last) {
      return last.call              ? flow.resolve(*last.call, last.call->arguments.at(0), pace)
             : last.choices.empty() ? flow.advance(pace)
                                    : flow.choose(pick % last.choices.size(), pace);
    };
    expected = step(plain, expected);
    turn = step(pseudo, turn);
  }
}

}  // namespace

TEST_CASE("the suite's stories play and save the same under a pseudo-translation") {
  Tally tally;
  for (const auto& file : std::filesystem::directory_iterator(TROUPE_TESTS_DIR "/stories")) {
    INFO(file.path());
    play_both(Story::load(file.path()), 1, Pace::Turn, tally);
  }
  CHECK(tally.lines > 200);
  CHECK(tally.untouched < tally.lines / 5);  // Many print nothing but true and false.
}

TEST_CASE("generated stories play and save the same under a pseudo-translation") {
  Tally tally;
  for (std::uint32_t seed = 1; seed <= 40; ++seed) {
    const std::string source = StoryWriter(seed).story();
    INFO(source);
    play_both(Story::from_source(source), seed, seed % 2 == 0 ? Pace::Turn : Pace::Line, tally);
  }
  CHECK(tally.lines > 500);
  CHECK(tally.untouched < tally.lines / 20);
}

}  // namespace troupe::test
