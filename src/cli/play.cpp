#include "play.hpp"

#include <exception>
#include <sstream>

#include <fmt/core.h>

#include <troupe/direct.hpp>

#include "input.hpp"
#include "inspect.hpp"
#include "load_story.hpp"
#include "output_file.hpp"
#include "presenter.hpp"
#include "translation.hpp"

namespace troupe::cli {
namespace {

/// Asks until it is given the number of a choice, and gives its index; or nothing at the end of input.
std::optional<std::size_t> read_pick(Input& input, const Presenter& show, std::size_t count) {
  for (show.prompt(); const std::optional<std::string> typed = input.read_line(); show.prompt()) {
    std::istringstream words(*typed);
    if ((words >> std::ws).eof()) continue;
    std::size_t number = 0;
    if (words >> number && (words >> std::ws).eof() && number >= 1 && number <= count) return number - 1;
    show.warning(count == 1 ? "that is not a choice; type 1"
                            : fmt::format("that is not a choice; type a number from 1 to {}", count));
  }
  show.end_prompt();
  return std::nullopt;
}

/// The turn that a sleeping flow wakes with; or nothing if time cannot wake it, or after a signal.
std::optional<Turn> sleep_through(DirectFlow& flow, TurnId asleep_at, Pace pace) {
  while (!Input::stopped()) {
    if (Turn turn = flow.advance(pace); turn.id != asleep_at) return turn;
    const std::optional<Time> wake = flow.next_wake();
    if (!wake) break;
    Input::sleep(*wake);
  }
  return std::nullopt;
}

/// Shows `turn`, and plays on until the story or the input ends, or a signal comes. Gives the exit status.
int play_from(DirectFlow& flow, Turn turn, Pace pace, Input& input, const Presenter& show) {
  for (;;) {
    show.turn(turn);
    if (turn.ended()) return turn.status == Status::Faulted ? 1 : 0;
    if (Input::stopped()) return 0;
    if (turn.status == Status::Choosing) {
      const std::optional<std::size_t> pick = read_pick(input, show, turn.choices.size());
      if (!pick) return 0;
      turn = flow.choose(*pick, pace);
    } else if (turn.status == Status::Sleeping) {
      std::optional<Turn> woken = sleep_through(flow, turn.id, pace);
      if (!woken && !Input::stopped())
        show.warning("the story waits for something that only another flow or a host can do, so play stops here");
      if (!woken) return 0;
      turn = std::move(*woken);
    } else {
      turn = flow.advance(pace);
    }
  }
}

bool same_file(const std::optional<std::filesystem::path>& one, const std::optional<std::filesystem::path>& other) {
  std::error_code missing;
  return one && other && std::filesystem::equivalent(*one, *other, missing);
}

/// What can be known to fail is refused before the player has anything to lose.
void check_save_target(const PlayCommand& command) {
  if (!command.save) return;
  if (same_file(command.save, command.story)) {
    throw Error(ErrorCode::Io,
                fmt::format("cannot save to {}, which is the story; name another file", command.save->string()));
  }
  check_output_path(*command.save, "save to");
}

DirectLoad load_game(DirectWorld& world, const PlayCommand& command, const Presenter& show) {
  const std::string save = read_save(*command.load);
  const LoadOptions options{.recovery_knot = command.recovery_knot, .drop_carried = command.drop_carried};
  DirectLoad game = naming_save(*command.load, [&] {
    if (summarize_save(save).world) return world.load(save, options);
    DirectLoad alone;
    alone.loaded = alone.flows.emplace_back(world.spawn()).load_flow_state(save, options);
    return alone;
  });
  if (command.json) Presenter::event(boost::json::object{{"loaded", game.loaded.to_json()}});
  for (const std::string& loss : game.loaded.losses()) show.warning(loss);
  for (const std::string& adjustment : game.loaded.adjustments()) show.warning(adjustment);
  return game;
}

/// The turn to show first: for a flow that was loaded, where it stands, without the lines already read.
Turn opening_turn(DirectFlow& flow, Pace pace) {
  if (flow.status() == Status::Ready) return flow.advance(pace);
  Turn turn = flow.last_turn();
  turn.lines.clear();
  std::erase_if(turn.utterances, [](const Utterance& said) { return said.of == Utterance::Of::Line; });
  turn.cues.clear();
  turn.warnings.clear();
  return turn;
}

/// The compiler warns of this with its line, but a story from JSON has only its silence to go by.
void explain_silence(const Story& story, const Turn& opening, const Presenter& show) {
  if (opening.status != Status::Ended || !opening.lines.empty() || !opening.cues.empty()) return;
  if (story.knots().empty()) return;
  show.warning(
      "the story ended without a word; ink starts above the first knot, so put an opening divert there, such as "
      "'-> my_knot'");
}

}  // namespace

int play(const PlayCommand& command) {
  const Presenter show(command.json);
  const Pace pace = command.by_line ? Pace::Line : Pace::Turn;
  try {
    const auto [story, language] = with_locales(load_story(command.story), command.locales);
    WorldBuilder<DirectWorld> builder = direct(story);
    DirectWorld world = serve_externals(builder, story, command.stubs).kind(Timer{}).start();
    check_save_target(command);
    DirectLoad game = command.load ? load_game(world, command, show) : DirectLoad{};
    if (game.flows.empty()) game.flows.push_back(world.spawn({.seed = command.seed}));
    DirectFlow& flow = game.flows.front();
    flow.set_language(language);
    const std::vector<FlowReport>& reports = game.loaded.report.flows;
    const bool stranded = !reports.empty() && !reports.front().resumed && command.recovery_knot.empty();
    Input input;
    int status = 1;
    std::exception_ptr output_failure;
    try {
      if (!stranded) {
        const Turn opening = opening_turn(flow, pace);
        if (!command.load) explain_silence(story, opening, show);
        status = play_from(flow, opening, pace, input, show);
      }
    } catch (const Error& error) {
      // A terminal that closes fails a write, perhaps before its SIGHUP comes. The game is sound, and is saved.
      if (error.code() != ErrorCode::Io) throw;
      status = 0;
      output_failure = std::current_exception();
    }
    if (status != 0 && same_file(command.save, command.load)) {
      show.warning(fmt::format("{} is left as it was, to load again once the story is mended", command.save->string()));
    } else if (command.save) {
      write_save(*command.save, world.save());
    }
    if (output_failure && !Input::stopped()) std::rethrow_exception(output_failure);
    if (!stranded) return status;
    throw Error(ErrorCode::BadSave,
                fmt::format("{} cannot resume in {}: {}; name a knot to go on from with --recover",
                            command.load->string(), command.story.string(), reports.front().reason));
  } catch (const Error& error) {
    // A program that reads the events hears of it there, and `main` tells standard error.
    if (command.json) show.error(error.what());
    throw;
  }
}

}  // namespace troupe::cli
