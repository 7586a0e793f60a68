#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <troupe/turn.hpp>

#include "vm/call_stack.hpp"
#include "vm/draft.hpp"
#include "vm/guard_log.hpp"
#include "vm/state.hpp"
#include "vm/transcript.hpp"

namespace troupe::vm {

/// A choice that has been gathered, with the thread that picking it resumes.
struct PendingChoice {
  std::uint32_t site = none;    ///< In `Program::choices`.
  bool fallback = false;        ///< It is never shown, and is taken when no other choice stands.
  bool withdrawn = false;       ///< It would no longer be offered.
  bool unchecked = false;       ///< An edit changed its condition, and the load could not tell whether that holds.
  bool added = false;           ///< A review found it, so it has no guard in the log.
  std::uint8_t fork_depth = 0;  ///< How many frames there were at `fork`.
  Address detour = none;        ///< Where picking it goes, if not to its site's target.
  Address fork = none;          ///< If a thread gathered it: where the flow went on after that thread.
  Value text;                   ///< A string.
  Value tags;                   ///< An array of strings, or void.
  SharedStack stack;

  [[nodiscard]] bool shown() const { return !fallback && !withdrawn; }

  /// A fork that is too deep to note only leaves a patch less to go on.
  void note_fork(Address resume_at, const SharedStack& forked) {
    const std::size_t depth = forked ? forked->frames.size() : 1;
    if (depth > UINT8_MAX) return;
    fork = resume_at;
    fork_depth = static_cast<std::uint8_t>(depth);
  }
};

/// A thread that forked, and goes on when its fork is done.
struct Thread {
  Address resume_at = none;
  SharedStack stack;
};

/// Where a flow is in the middle of a turn.
struct Position {
  /// For a flow that has not started: the knot that it was spawned at, with the arguments in `operands`.
  story::ContainerId entering = none;
  /// The next instruction. For a flow that waits or sleeps it is the `External`, and the call's arguments
  /// are still the last of the `operands`.
  Address next = none;
  SharedStack stack;
  std::vector<Thread> threads;  ///< Outermost first.
  std::vector<Value> operands;
  Draft draft;  ///< The part of a line written before an async call or a sleep.
};

/// The host's standing order to wake a flow when a condition holds.
struct Watch {
  Value condition;                 ///< A closure or a divert target.
  story::ContainerId knot = none;  ///< Where the flow goes on waking; `none` to go on from where it is.
  bool every_time = false;
  bool primed = true;  ///< False from one waking until the condition is next seen not to hold.
};

/// All that a flow is between steps.
///
/// | `status`           | `position`                             | `choices`                         |
/// |--------------------|----------------------------------------|-----------------------------------|
/// | `Ready`            | null at the story's start              | those gathered so far             |
/// |                    | or null after a patch, and then…       | …only fallbacks stand             |
/// | `Choosing`         | null                                   | at least one is shown             |
/// | `Waiting`          | at the async call                      | those gathered so far             |
/// | `Sleeping`         | at `troupe_sleep`; or null, and then…  | …all withdrawn, until one stands  |
/// | `Ended`, `Faulted` | null                                   | empty                             |
struct FlowState {
  /// Whether a condition of the story's will move it on.
  [[nodiscard]] bool wakes_by_itself() const { return status == Status::Sleeping || may_expire; }
  [[nodiscard]] std::uint32_t interruptions() const {
    std::uint32_t count = 0;
    for (const FlowState* place = interrupted.get(); place != nullptr; place = place->interrupted.get()) ++count;
    return count;
  }

  /// Exchanges all that says where the flow is in its story.
  void swap_place(FlowState& other) noexcept {
    choices.swap(other.choices);
    guards.swap(other.guards);
    position.swap(other.position);
    std::swap(offered_at, other.offered_at);
    std::swap(status, other.status);
    std::swap(may_expire, other.may_expire);
  }

  /// Calls `visit` with each value that the flow's place in the story holds.
  void for_each_held(const auto& visit) const {
    const FrozenStack* last = nullptr;
    const auto visit_stack = [&](const SharedStack& stack) {
      if (!stack || std::exchange(last, stack.get()) == stack.get()) return;
      for (const Temporary& temporary : stack->temporaries) visit(temporary.value);
    };
    for (const PendingChoice& choice : choices) visit_stack(choice.stack);
    if (guards) {
      for (const Guard& guard : guards->guards) visit_stack(guard.stack);
    }
    if (watch) visit(watch->condition);
    if (interrupted) interrupted->for_each_held(visit);
    if (!position) return;
    visit_stack(position->stack);
    for (const Thread& thread : position->threads) visit_stack(thread.stack);
    for (const Value& operand : position->operands) visit(operand);
  }

  /// Calls `visit` with each value through which the flow keeps a token reachable.
  void for_each_root(const auto& visit) const {
    local.for_each_root(visit);
    if (local.carried && local.carried->has_place(answers)) visit(local.carried->handles_in_place);
    for_each_held([&](const Value& value) {
      if (holds_tokens(value)) visit(value);
    });
  }

  void add_tokens(std::vector<Token>& tokens) const {
    for_each_root([&](const Value& value) { vm::add_tokens(value, tokens); });
  }

  /// What the next step will need.
  void add_to(Needs& needs) const {
    needs.add(choices);
    local.counters.add_to(needs);
    local.variables.add_to(needs);
    said.add_to(needs);
    if (!choices.empty()) needs.add(choices.front().stack.get(), sizeof(FrozenStack));
  }

  /// Starts loading that into the cache.
  void warm() const {
    Needs needs;
    add_to(needs);
    needs.prefetch();
  }

  State local;
  std::vector<PendingChoice> choices;
  std::unique_ptr<GuardLog> guards;  ///< Null if nothing that decided on the offer can change.
  std::unique_ptr<Position> position;
  std::unique_ptr<Watch> watch;
  /// The place that the flow goes back to when the knot that interrupted it ends. It has only what `swap_place`
  /// moves, and perhaps an interrupted place of its own.
  std::unique_ptr<FlowState> interrupted;
  Transcript said;               ///< By the last step.
  std::uint64_t answers = 0;     ///< The last turn's `TurnId::number`.
  std::uint64_t offered_at = 0;  ///< The world's commit when the flow began to decide on its offer.
  /// At least the bytes of values that its steps have left it holding. It is counted exactly when this passes the
  /// limit.
  std::int64_t heap_bytes = 0;
  Status status = Status::Ready;
  Pace pace = Pace::Turn;     ///< Of the last step. A waking, or an answer to an async call, goes on at this.
  bool may_expire = false;    ///< Its offer is complete, and has an expiry.
  bool call_resumed = false;  ///< The async call that the flow waits on came from a save.
};

}  // namespace troupe::vm
