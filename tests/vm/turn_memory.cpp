// A turn that is destroyed leaves its memory to the next that its thread makes.

#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "vm/support.hpp"

namespace troupe::test {
namespace {

Turn first_turn(const std::string& source) { return DirectFlow(Story::from_source(source)).advance(); }

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int time = 0; time < times; ++time) all += text;
  return all;
}

/// A short turn, made after another was destroyed on a thread that has made no more.
Turn short_turn_after(const std::string& source) {
  Turn turn;
  std::thread([&] {
    first_turn(source);
    turn = first_turn("Hm.\n* [On] -> END\n");
  }).join();
  return turn;
}

TEST_CASE("a turn has the memory of the one before it, and nothing that it held") {
  const Turn turn = short_turn_after(repeated(std::string(300, 'a') + " # loud\n", 20) +
                                     repeated("* [A choice # rare] -> END\n", 10));
  CHECK(turn.lines.capacity() >= 20);
  CHECK(turn.lines.at(0).text.capacity() >= 300);
  CHECK(turn.choices.capacity() >= 10);

  CHECK(turn.text() == "Hm.\n");
  CHECK(turn.lines.at(0).tags.empty());
  REQUIRE(turn.choices.size() == 1);
  CHECK(turn.choices[0].text == "On");
  CHECK(turn.choices[0].tags.empty());
}

TEST_CASE("a huge turn's memory is not passed on") {
  CHECK(short_turn_after(repeated("Line.\n", 1000)).lines.capacity() < 1000);
  CHECK(short_turn_after(std::string(100'000, 'a') + "\n").lines.at(0).text.capacity() < 100'000);
  CHECK(short_turn_after(repeated("* [A choice] -> END\n", 1000)).choices.capacity() < 1000);
  CHECK(short_turn_after("Line." + repeated(" # tag", 1000) + "\n").lines.at(0).tags.capacity() < 1000);
}

TEST_CASE("turns can be made and destroyed while a thread ends") {
  struct Last {
    ~Last() {
      turn.reset();
      *text = flow->choose(0).text();
    }

    std::optional<DirectFlow> flow;
    std::optional<Turn> turn;
    std::string* text = nullptr;
  };
  std::string text;
  std::thread([&] {
    thread_local Last last;  // It is made before the thread's spare memory, and so destroyed after it.
    last.text = &text;
    last.flow.emplace(Story::from_source("One.\n* [On]\n- Two.\n"));
    last.turn = last.flow->advance();
  }).join();
  CHECK(text == "Two.\n");
}

TEST_CASE("a turn's lines and choices work as vectors") {
  Turn turn = first_turn("One.\nTwo.\n* [On] -> END\n");
  const std::vector<Line> copied = turn.lines;
  std::vector<Choice> moved = std::move(turn.choices);
  CHECK(turn.lines == copied);

  turn.lines = {copied.at(1)};
  turn.choices = std::move(moved);
  CHECK(turn.text() == "Two.\n");
  CHECK(turn.choices.at(0).text == "On");
}

}  // namespace
}  // namespace troupe::test
