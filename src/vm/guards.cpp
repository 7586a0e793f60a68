// Logging what guards read, as the story runs.

#include <algorithm>

#include "story/builtins.hpp"
#include "vm/machine.hpp"

namespace troupe::vm {

/// A function cannot offer a choice, so what it reads belongs to the guard that called it.
bool Machine::can_guard() {
  const Frame::Kind frame = stack_.top().kind;
  return (frame == Frame::Kind::Root || frame == Frame::Kind::Tunnel) && !draft_.in_string() &&
         request_.kind != Request::Kind::Call && (check_.reviewing || !checking_condition());
}

[[TROUPE_FLATTEN]] void Machine::begin_guard(std::uint32_t site) {
  if (!can_guard()) return;
  if (check_.reviewing) return review_guard_begins(site);
  if (program_->guards[site].settled) return;
  // A choice's own guard is needed whenever the choice is offered.
  if (guards_.has_dropped(site) && code_[program_->guards[site].end].op == story::Op::EndGuard) return;
  guards_.discard();
  guards_.open(*rules_);
  if (program_->guards[site].sets_temporaries) guards_.stack_before = stack_.freeze();
  view_.observe_reads(&guards_);
}

Machine::Halt Machine::end_guard(std::uint32_t site) {
  if (can_guard() && check_.reviewing) return review_guard_ends(site);
  // A fork's guard has no expression, and is needed to tell the threads apart.
  if (can_guard() && (!guards_.has_dropped(site) || program_->guards[site].begin == next_)) {
    log_guard(site, operands_.last(program_->guards[site].results), false);
    guards_.bound(choices_.size());
  }
  ++next_;
  return {};
}

void Machine::log_guard(std::uint32_t site, std::span<const Value> results, bool gathered) {
  view_.observe_reads(nullptr);
  const bool was_open = guards_.is_open();
  Guard* guard = guards_.close(results, choices_.size());
  if (guard == nullptr) return;
  guard->site = site;
  guard->depth = guards_.log().base_depth + static_cast<std::uint32_t>(threads_.size());
  guard->gathered = gathered;
  guard->stack =
      was_open && program_->guards[site].sets_temporaries ? std::move(guards_.stack_before) : stack_.freeze();
  charge(cost::allocation + values_in(guard->stack) * cost::operation);
}

/// The log lasts for as long as the offer, or the turn that is to make one. A sleep before any choice ends it, since
/// what the flow read on its way to the sleep is no longer why it goes on.
void Machine::keep_guards(std::uint64_t sequence) {
  FlowState& flow = *flow_;
  const Status status = outcome_.status;
  const bool over =
      status == Status::Ended || status == Status::Faulted || (status == Status::Sleeping && choices_.empty());
  if (!guards_.is_resumed()) flow.offered_at = sequence;
  if (!over && !guards_.log().empty()) return guards_.copy_log_to(flow.guards);
  if (flow.guards) guards_.take_back(std::move(flow.guards));
}

}  // namespace troupe::vm
