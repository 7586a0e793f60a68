#pragma once

#include <functional>
#include <map>

#include "check/fingerprint.hpp"
#include "check/search.hpp"

namespace troupe::checker {

/// One thread's sandbox, which tells the search of whatever its steps find.
class Runner {
public:
  Runner(Search& search, Clock::time_point deadline);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner() { count_steps(); }

  /// Makes a move, which is a play's `length`th. `play()` gives that as a `SharedPlay`, and is called only if it is
  /// worth keeping. Nothing is kept of a step whose draws are forced.
  const Outcome& take(Move& move, std::size_t length, const auto& play, bool swept = false) {
    const Outcome& outcome = sandbox.take(move);
    if (sandbox.context().forced) return outcome;
    if (outcome.doubts != 0 || outcome.ending != none) note_stop(move, outcome);
    if (only_looks) return outcome;
    discoveries_ += outcome.new_code ? 1 : 0;
    for (const Fault& fault : outcome.faults) {
      if (is_shortest(fault.cause, length, swept)) search.offer({fault, play().whole(), swept});
    }
    if ((outcome.new_code || !outcome.nearer.empty()) && length <= Corpus::most_moves && !model.options.random_only)
      search.corpus.add({play(), sandbox.snapshot(), sandbox.context().drew}, outcome);
    return outcome;
  }

  /// Makes a move, and adds it to the play so far.
  const Outcome& extend(Play& play, Move move) {
    Move& added = play.moves.emplace_back(move);
    return take(added, play.moves.size(), [&] { return SharedPlay{play}; });
  }

  /// Any of the moves that the host could make, with any answers; or nothing if there is none.
  std::optional<Move> any_move(Dice& dice);

  /// Whether there is time to go on.
  bool goes_on() { return sandbox.steps() - counted_ < steps_between_looks && !late_ ? true : look_at_clock(); }
  /// When `goes_on` last read the clock.
  [[nodiscard]] Clock::time_point last_look() const { return last_look_; }
  void set_deadline(Clock::time_point deadline);
  /// How many of its steps have run new code.
  [[nodiscard]] std::uint64_t discoveries() const { return discoveries_; }
  /// Adds its latest steps to the search's count.
  void count_steps();

  Search& search;
  const Model& model;
  Sandbox sandbox;
  Fingerprinter fingerprint;
  /// It comes after the search, so it keeps no fault or state, and goes on though that has stopped.
  bool only_looks = false;
  /// Called about ten times a second.
  std::function<void()> on_tick;

private:
  static constexpr std::uint64_t steps_between_looks = 32;

  void note_stop(const Move& move, const Outcome& outcome);
  bool is_shortest(const Cause& cause, std::size_t length, bool swept);
  bool look_at_clock();

  Clock::time_point deadline_;
  Clock::time_point last_look_;
  Clock::time_point next_tick_ = Clock::now();
  std::uint64_t counted_ = 0;
  std::uint64_t discoveries_ = 0;
  bool late_ = false;
  std::map<Cause, std::pair<std::size_t, bool>> offered_;
  std::vector<FlowSet> ended_at_;  // By address.
};

}  // namespace troupe::checker
