// The states of a loop that draws random numbers never repeat, since the last number is part of them. So a sweep with
// one seed cannot show that to be a trap. One that forces each draw to go every way can: it leaves the numbers out of
// the states, and if it finds no ending, then no seed has one.

#include "check/outlook.hpp"

#include <algorithm>
#include <span>

namespace troupe::checker {
namespace {

constexpr std::size_t states_before_forcing = 1024;
constexpr std::size_t most_forced_states = 65'536;

std::vector<Fault> traps_at_root(const Sweep& sweep, const Model& model) {
  std::vector<Fault> traps;
  for (Trap& trap : find_traps(sweep.graph(), model)) {
    if (trap.node == 0) traps.push_back(std::move(trap.fault));
  }
  return traps;
}

void look_for_endings(Sweep& sweep, const Model& model, std::size_t most_states) {
  sweep.run(most_states, [&] { return sweep.enders == model.all_flows(); });
}

/// Whether the sweep has drawn, and some flow at its root may be in a trap that the code alone does not show.
bool draws_may_hide_trap(const Sweep& sweep) {
  for (std::uint32_t flow = 0; flow < sweep.graph().flows; ++flow) {
    if ((sweep.enders >> flow & 1) == 0 && sweep.graph().standing(0, flow).kind != Standing::Enclosed)
      return sweep.drew && !sweep.is_complete();
  }
  return false;
}

/// Those that the sandbox's state is in, whatever is drawn from now on.
std::vector<Fault> traps_for_any_draws(Runner& runner, std::size_t most_states, std::size_t most_bytes) {
  if (!runner.sandbox.force_draws()) return {};
  Sweep sweep(runner, {}, most_bytes);
  constexpr std::uint64_t steps_per_state = 16;
  most_states = std::min(most_states, most_forced_states);
  const std::uint64_t last = runner.sandbox.steps() + most_states * steps_per_state;
  sweep.run(most_states, [&] {
    return sweep.enders == runner.model.all_flows() || sweep.doubts != 0 || runner.sandbox.steps() >= last;
  });
  return traps_at_root(sweep, runner.model);
}

/// Offers each trap that a play ends in whatever is drawn, with the part of the play that enters it. Returns whether
/// there is any.
bool offer_traps_for_any_draws(Runner& runner, const Play& play, std::size_t most_states, std::size_t most_bytes) {
  const auto traps_after = [&](std::size_t moves) {
    runner.sandbox.start(play.seed, std::span(play.moves).first(moves));
    return traps_for_any_draws(runner, most_states, most_bytes);
  };
  std::vector<Fault> traps = traps_after(play.moves.size());
  for (Fault& trap : traps) {
    // A trap is never left, so halving finds the move that enters it.
    std::size_t trapped = play.moves.size();
    for (std::size_t untrapped = 0; untrapped + 1 < trapped;) {
      const std::size_t middle = (untrapped + trapped) / 2;
      const std::vector<Fault> earlier = traps_after(middle);
      const auto same = std::ranges::find_if(
          earlier, [&](const Fault& one) { return one.flow == trap.flow && one.cause.kind == trap.cause.kind; });
      (same != earlier.end() ? trapped : untrapped) = middle;
      if (same != earlier.end()) trap = *same;
    }
    Play entry = play;
    entry.moves.resize(trapped);
    runner.search.offer({trap, std::move(entry)});
  }
  return !traps.empty();
}

}  // namespace

bool Outlook::allows(const Fault& trap) const {
  const FlowSet escapers = trap.cause.kind == Cause::Kind::Sleep ? movers : enders;
  return std::ranges::count(traps, trap.cause, &Fault::cause) > 0 || (escapers >> trap.flow & 1) == 0;
}

Outlook look_ahead(Runner& runner, std::size_t most_states) {
  constexpr std::size_t states_of_a_closed_loop = 256;
  const Model& model = runner.model;
  std::size_t most_unforced = most_states;
  for (std::uint32_t flow = 0; flow < model.flows(); ++flow) {
    if (runner.sandbox.standing(flow).kind == Standing::Enclosed)
      most_unforced = std::min(most_states, states_of_a_closed_loop);
  }
  const Snapshot start = runner.sandbox.snapshot();
  Sweep sweep(runner, {}, model.options.memory_bytes / 2);
  look_for_endings(sweep, model, std::min(most_unforced, states_before_forcing));
  if (draws_may_hide_trap(sweep)) {
    runner.sandbox.restore(start);
    std::vector<Fault> traps = traps_for_any_draws(runner, most_states, model.options.memory_bytes / 4);
    if (!traps.empty()) return {std::move(traps), sweep.enders, sweep.movers};
  }
  look_for_endings(sweep, model, most_unforced);
  return {traps_at_root(sweep, model), sweep.enders, sweep.movers};
}

void seek_traps(Runner& runner, const Play& play, std::size_t most_states, std::size_t most_bytes) {
  Sweep sweep(runner, play, most_bytes / 2);
  look_for_endings(sweep, runner.model, std::min(most_states, states_before_forcing));
  if (draws_may_hide_trap(sweep) && offer_traps_for_any_draws(runner, play, most_states, most_bytes / 2)) return;
  look_for_endings(sweep, runner.model, most_states);
  sweep.offer_traps();
}

}  // namespace troupe::checker
