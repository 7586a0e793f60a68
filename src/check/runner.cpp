#include "check/runner.hpp"

namespace troupe::checker {

Runner::Runner(Search& search, Clock::time_point deadline)
    : search(search),
      model(search.model),
      sandbox(model, search.coverage, Purpose::Search),
      fingerprint(sandbox),
      ended_at_(model.program.code.size()) {
  set_deadline(deadline);
}

void Runner::set_deadline(Clock::time_point deadline) {
  sandbox.tracer.deadline = deadline_ = deadline;
  late_ = false;
}

void Runner::note_stop(const Move& move, const Outcome& outcome) {
  if ((outcome.doubts & ~search.doubts.load(std::memory_order_relaxed)) != 0) search.doubts |= outcome.doubts;
  if ((outcome.doubts & CutShort) != 0) look_at_clock();
  if ((outcome.doubts & NoAnswer) != 0) {
    const std::scoped_lock lock(search.mutex);
    search.unanswered.emplace(sandbox.unanswered());
  }
  const FlowSet start = FlowSet{1} << model.first_alike[move.flow];
  if (outcome.ending == none || (ended_at_[outcome.ending] & start) != 0) return;
  ended_at_[outcome.ending] |= start;
  search.ending_starts |= start;
  const std::vector<Line>& lines = sandbox.turn().lines;
  const std::scoped_lock lock(search.mutex);
  search.endings.try_emplace(outcome.ending,
                             Ending{model.passages.place_of(outcome.ending), lines.empty() ? "" : lines.back().text});
}

/// Of those that this thread has offered. It spares the others' lock.
bool Runner::is_shortest(const Cause& cause, std::size_t length, bool swept) {
  const std::pair rank(length, !swept);
  const auto [known, added] = offered_.try_emplace(cause, rank);
  if (!added && known->second <= rank) return false;
  known->second = rank;
  return true;
}

std::optional<Move> Runner::any_move(Dice& dice) {
  const std::vector<Move>& moves = sandbox.moves();
  if (moves.empty()) return std::nullopt;
  Move move = moves[dice.below(moves.size())];
  if (move.kind != Move::Kind::Wait && !model.options.stubs.empty()) move.argument = dice.any();
  return sandbox.allows(move) ? std::optional(move) : std::nullopt;
}

void Runner::count_steps() {
  search.steps.fetch_add(sandbox.steps() - counted_, std::memory_order_relaxed);
  counted_ = sandbox.steps();
}

bool Runner::look_at_clock() {
  constexpr auto tick = std::chrono::milliseconds(100);
  count_steps();
  const Clock::time_point now = last_look_ = Clock::now();
  if (on_tick && now >= next_tick_) {
    next_tick_ = now + tick;
    on_tick();
  }
  late_ = now >= deadline_ || (!only_looks && (search.stopped || search.steps >= model.options.most_states));
  return !late_;
}

}  // namespace troupe::checker
