#include "check/replayer.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "check/outlook.hpp"
#include "check/overflow.hpp"

namespace troupe::checker {
namespace {

Finding::Kind kind_of(const Cause& cause) {
  if (cause.is_trap()) return Finding::Kind::Trap;
  return cause.kind == Cause::Kind::Error ? Finding::Kind::Error : Finding::Kind::Assert;
}

}  // namespace

Replayer::Replayer(Runner& runner)
    : runner_(runner), model_(runner.model), ordinary_(model_, runner.search.coverage, Purpose::Replay) {}

std::optional<Finding> Replayer::confirm(const Candidate& candidate) {
  constexpr std::size_t most_trap_states = 20'000;
  const Fault& fault = candidate.fault;
  ordinary_.start(candidate.play.seed);
  for (Move move : candidate.play.moves) {
    if (!ordinary_.allows(move)) return std::nullopt;
    ordinary_.take(move);
  }
  if (!fault.cause.is_trap()) {
    const std::vector<Fault>& met = ordinary_.tracer.outcome.faults;
    const auto same = std::ranges::find(met, fault.cause, &Fault::cause);
    return same != met.end() ? std::optional(finding_of(*same, candidate.play)) : std::nullopt;
  }
  runner_.sandbox.start(candidate.play.seed, candidate.play.moves);
  const Standing standing = ordinary_.standing(fault.flow);
  if (standing.is_over() || standing.place != runner_.sandbox.standing(fault.flow).place) return std::nullopt;
  if (!look_ahead(runner_, most_trap_states).allows(fault)) return std::nullopt;
  return finding_of(fault, candidate.play);
}

std::vector<Finding> Replayer::replay(const Replay& replay, const ReplayListener& listener) {
  std::vector<Finding> findings;
  std::vector<Cause> causes;
  Play play{replay.seed};
  ordinary_.start(replay.seed);
  for (const ReplayStep& step : replay.steps) {
    const auto refuse = [&](const std::string& problem) {
      const Replay taken{replay.seed, {replay.steps.data(), &step}};
      throw Error(
          ErrorCode::InvalidArgument,
          fmt::format("{}, the replay {}; if the story has changed, check it again, and otherwise give the seed "
                      "and options that the check had",
                      taken.steps.empty() ? "at the start" : "after " + taken.steps_text(), problem));
    };
    if (step.flow >= model_.flows()) refuse(fmt::format("moves flow {:c}, which the world lacks", 'A' + step.flow));
    Move move{step.kind, static_cast<std::uint8_t>(step.flow), static_cast<std::uint16_t>(step.index)};
    move.argument = step.kind == Move::Kind::Wait ? static_cast<std::uint64_t>(step.wait.count())
                                                  : ordinary_.answers().code_of(step.answers);
    if (step.index > UINT16_MAX || !ordinary_.allows(move)) {
      const std::string_view status = to_string(ordinary_.flow(step.flow).record.state.status);
      refuse(step.kind == Move::Kind::Wait ? "waits for too long"
             : step.kind == Move::Kind::Advance
                 ? fmt::format("advances a flow that is {}", status)
                 : fmt::format("picks choice {}, which is not on offer", step.index + 1));
    }
    const Outcome& outcome = ordinary_.take(play.moves.emplace_back(move));
    if (listener) listener(step, outcome.woke ? &ordinary_.turn() : nullptr);
    for (const Fault& fault : outcome.faults) {
      if (std::ranges::count(causes, fault.cause) > 0) continue;
      causes.push_back(fault.cause);
      findings.push_back(finding_of(fault, play));
    }
  }
  if (!model_.options.traps) return findings;
  runner_.sandbox.start(play.seed, play.moves);
  for (const Fault& trap : look_ahead(runner_, SIZE_MAX).traps) findings.push_back(finding_of(trap, play));
  return findings;
}

/// The ordinary world is at the end of the play.
Finding Replayer::finding_of(const Fault& fault, const Play& play) const {
  Finding finding{kind_of(fault.cause), fault.message, {}, fault.flow, {play.seed}};
  const bool goes_round = fault.cause.kind == Cause::Kind::Trap;
  const Address ending = ordinary_.tracer.outcome.ending;
  const Address here = ordinary_.standing(fault.flow).is_over() && ending != none
                           ? ending
                           : Address{ordinary_.standing(fault.flow).place};
  finding.where = model_.passages.place_of(goes_round || fault.cause.at == none ? here : fault.cause.at);
  if (fault.cause.is_trap()) finding.message = goes_round ? describe_trap(fault, play) : describe_sleep(fault);
  if (fault.overflow != none) finding.message += ", unless " + describe_overflow(model_, fault.overflow);
  for (const Move& move : play.moves) {
    ReplayStep& step = finding.replay.steps.emplace_back(move.kind, move.flow, move.index);
    if (move.kind == Move::Kind::Wait) {
      step.wait = Time(move.argument);
    } else {
      step.answers = ordinary_.answers().digits(move.argument);
    }
  }
  return finding;
}

std::string Replayer::describe_trap(const Fault& trap, const Play& play) const {
  // Another flow's pick may only be what let the search show the trap, so it is not blamed.
  const Move last = play.moves.empty() ? Move{} : play.moves.back();
  const std::string turning_point = last.kind == Move::Kind::Pick && last.flow == trap.flow
                                        ? "after " + model_.passages.describe_choice(last.site)
                                        : "from here";
  return fmt::format("no ending can be reached {}; play goes round for ever at {}", turning_point,
                     to_string(model_.passages.place_of(trap.cause.at)));
}

std::string Replayer::describe_sleep(const Fault& sleep) const {
  std::string message = fmt::format("the flow sleeps for ever, since nothing that {} can still do will wake it",
                                    model_.flows() == 1 ? "the story" : "any flow");
  for (std::uint32_t flow = 0; flow < model_.flows(); ++flow) {
    const Standing other = ordinary_.standing(flow);
    if (flow != sleep.flow && other.kind == Standing::Asleep)
      message += fmt::format("; flow {:c} sleeps at {}", 'A' + flow, to_string(model_.passages.place_of(other.place)));
  }
  return message;
}

}  // namespace troupe::checker
