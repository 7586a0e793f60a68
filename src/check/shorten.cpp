#include "check/shorten.hpp"

#include <algorithm>

#include "check/outlook.hpp"

namespace troupe::checker {
namespace {

class Shortener {
public:
  Shortener(Runner& runner, Candidate& candidate)
      : runner_(runner), sandbox_(runner.sandbox), candidate_(candidate), best_(candidate.play), dice_(1) {}

  void run() {
    for (std::size_t length = SIZE_MAX; best_.moves.size() < length && runner_.goes_on();) {
      length = best_.moves.size();
      if (!candidate_.swept) leave_out();
      if (!candidate_.swept) take_short_cuts();
      if ((runner_.search.doubts & Seeds) != 0) try_other_seeds();
    }
  }

private:
  /// Plays those of the moves that can be made, and keeps the play if it shows the fault and is shorter.
  bool attempt(const Play& trial) {
    constexpr std::size_t most_trap_states = 20'000;
    const Cause& cause = candidate_.fault.cause;
    Play played{trial.seed};
    const auto keep_if_among = [&](const std::vector<Fault>& faults) {
      const auto fault = std::ranges::find(faults, cause, &Fault::cause);
      if (fault == faults.end()) return false;
      candidate_ = {*fault, std::move(played)};
      return true;
    };
    sandbox_.start(trial.seed);
    for (Move move : trial.moves) {
      if (!sandbox_.allows_alike(move)) continue;
      if (played.moves.size() + 1 >= best_.moves.size() || !runner_.goes_on()) return false;
      if (keep_if_among(sandbox_.take(played.moves.emplace_back(move)).faults)) return true;
    }
    return cause.is_trap() && keep_if_among(look_ahead(runner_, most_trap_states).traps);
  }

  [[nodiscard]] Play without(std::size_t first, std::size_t count) const {
    Play trial = best_;
    const auto begin = trial.moves.begin() + static_cast<std::ptrdiff_t>(first);
    trial.moves.erase(begin, begin + static_cast<std::ptrdiff_t>(std::min(count, trial.moves.size() - first)));
    return trial;
  }

  void leave_out() {
    constexpr std::size_t longest_detour = 8;  // Runs up to this long are tried at every place.
    for (std::size_t count = best_.moves.size() / 2; count > 0;
         count = count > longest_detour ? count / 2 : count - 1) {
      const std::size_t stride = count > longest_detour ? count : 1;
      for (std::size_t end = best_.moves.size(); end > 0 && runner_.goes_on(); end -= std::min(end, stride)) {
        end = std::min(end, best_.moves.size());
        attempt(without(end - std::min(end, count), std::min(end, count)));
      }
    }
  }

  /// Another move may lead straight to a later part of the play, whose earlier picks are then not on offer.
  void take_short_cuts() {
    for (std::size_t at = 0; at < best_.moves.size() && runner_.goes_on(); ++at) {
      sandbox_.start(best_.seed, std::span(best_.moves).first(at));
      for (const Move& other : std::vector(sandbox_.moves())) {
        Play trial = best_;
        trial.moves[at] = other;
        if (attempt(trial)) break;
      }
    }
  }

  void try_other_seeds() {
    constexpr std::uint64_t patience = 100'000;
    std::uint64_t last = sandbox_.steps() + patience;
    for (std::uint64_t tries = 0;
         tries < patience && sandbox_.steps() < last && best_.moves.size() > 1 && runner_.goes_on(); ++tries) {
      Play trial = dice_.one_in(2) ? best_ : without(dice_.below(best_.moves.size()), dice_.of_any_size(6));
      trial.seed = dice_.story_seed();
      if (attempt(trial)) last = sandbox_.steps() + patience;
    }
  }

  Runner& runner_;
  Sandbox& sandbox_;
  Candidate& candidate_;
  const Play& best_;
  Dice dice_;
};

}  // namespace

void shorten(Runner& runner, Candidate& candidate) { Shortener(runner, candidate).run(); }

}  // namespace troupe::checker
