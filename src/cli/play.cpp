#include "play.hpp"

#include <iostream>
#include <sstream>

#include <fmt/core.h>

#include <troupe/direct.hpp>
#include <troupe/timer.hpp>

#include "presenter.hpp"

namespace troupe::cli {
namespace {

/// Asks until it is given the number of a choice, and gives its index; or nothing at the end of input.
std::optional<std::size_t> read_pick(const Presenter& show, std::size_t count) {
  std::string typed;
  for (show.prompt(); std::getline(std::cin, typed); show.prompt()) {
    std::istringstream words(typed);
    if ((words >> std::ws).eof()) continue;
    std::size_t number = 0;
    if (words >> number && (words >> std::ws).eof() && number >= 1 && number <= count) return number - 1;
    show.warning(count == 1 ? "that is not a choice; type 1"
                            : fmt::format("that is not a choice; type a number from 1 to {}", count));
  }
  show.end_prompt();
  return std::nullopt;
}

/// Shows `turn`, and plays on until the story or the input ends. Gives the exit status.
int play_from(DirectFlow& flow, Turn turn, Pace pace, const Presenter& show) {
  for (;;) {
    show.turn(turn);
    if (turn.ended()) return turn.status == Status::Faulted ? 1 : 0;
    if (turn.status == Status::Choosing) {
      const std::optional<std::size_t> pick = read_pick(show, turn.choices.size());
      if (!pick) return 0;
      turn = flow.choose(*pick, pace);
    } else if (turn.status == Status::Sleeping) {
      const TurnId asleep_at = turn.id;
      turn = flow.wait(pace);
      if (turn.id != asleep_at) continue;
      show.warning("the story waits for something that only another flow or a host can do, so play stops here");
      return 0;
    } else {
      turn = flow.advance(pace);
    }
  }
}

}  // namespace

int play(const PlayCommand& command) {
  const Presenter show(command.json);
  const Pace pace = command.by_line ? Pace::Line : Pace::Turn;
  try {
    const Story story = Story::load(command.story);
    for (const Diagnostic& diagnostic : story.warnings()) fmt::print(stderr, "{}\n", harmless(to_string(diagnostic)));
    DirectWorld world = direct(story).kind(Timer{}).fallback().start();
    DirectFlow flow = world.spawn({.seed = command.seed});
    return play_from(flow, flow.advance(pace), pace, show);
  } catch (const Error& error) {
    // A program that reads the events hears of it there, and `main` tells standard error.
    if (command.json) show.error(error.what());
    throw;
  }
}

}  // namespace troupe::cli
