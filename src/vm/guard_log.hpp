#pragma once

// What a flow read to decide on its offer. story/guards.hpp says what a guard is, and review.cpp uses the log.

#include <cstdint>
#include <span>
#include <vector>

#include "story/program.hpp"
#include "vm/call_stack.hpp"
#include "vm/state.hpp"

namespace troupe::vm {

struct PendingChoice;

/// One thing that a guard read or was told, or one of its results.
struct GuardInput {
  enum class Kind : std::uint8_t { Cell, Answer, Result };

  Kind kind = Kind::Cell;
  /// It is a World cell or a query's answer, and the flow has not acted on it. So another's change to it counts.
  bool live = false;
  bool changed = false;  ///< Only in a review: it is to be read afresh.
  Cell cell = none;
  Value value;
  /// For a cell, what it held when the flow's own writes last left it. For a query, the first handle that it was given.
  Value left = {};
};

/// One time that a flow worked a guard out.
struct Guard {
  std::uint32_t site = none;  ///< In `Program::guards`.
  std::uint32_t first_input = 0;
  std::uint32_t depth = 0;  ///< How many threads were waiting.
  std::uint32_t least_depth =
      none;                 ///< If threads have ended since the guard before: the fewest that they left waiting.
  bool gathered = false;    ///< It is a choice's, and the choice was offered.
  bool settled = false;     ///< It had effects, so its result stands for good.
  bool unrecorded = false;  ///< It is a choice's, from a save that does not say what it read.
  bool fell = false;        ///< It is a fallback's, which the flow took here since no choice was shown.
  SharedStack stack = {};   ///< When it began.
};

/// The guards of one offer, in the order run, from the first that read something live. It has each choice point that
/// the flow passed after that, so the choices of the offer are `choices_before` and then those that are `gathered`,
/// leaving out any that a review has added.
struct GuardLog {
  /// Gives a guard to each choice, knowing nothing of what was read.
  static GuardLog unrecorded(const story::Program& program, std::span<const PendingChoice> choices);

  [[nodiscard]] bool empty() const { return guards.empty(); }
  /// The memory that it takes, apart from the objects of its values.
  [[nodiscard]] std::size_t bytes() const;
  void clear() {
    guards.clear();
    inputs.clear();
    choices_before = decided = base_depth = 0;
    of_any_age = rerouted = false;
  }

  [[nodiscard]] std::span<const GuardInput> inputs_of(std::size_t guard) const {
    const std::size_t end = guard + 1 < guards.size() ? guards[guard + 1].first_input : inputs.size();
    return std::span(inputs).subspan(guards[guard].first_input, end - guards[guard].first_input);
  }

  /// Adds a guard of another log, with its inputs.
  void add_from(const GuardLog& other, std::size_t guard);
  /// Gives the `choices_before` guards too, which are settled.
  void cover(const story::Program& program, std::span<const PendingChoice> choices);
  /// Keeps only the guards of the choices that were gathered.
  void keep_gathered();
  /// The flow has no choice to show, and takes a fallback. The guards so far now decide on wherever that leads.
  void fall_to(const story::Program& program, const PendingChoice& fallback);
  /// Drops the guards from this one on.
  void truncate(std::size_t size);

  /// The flow has changed these World cells itself, in a step that read the inputs from `first_new` on and had decided
  /// on those before `first_open` when it began.
  void note_own_changes(std::span<const Change> changes, std::size_t first_open, std::size_t first_new);
  void note_own_changes(std::span<const Change> changes) { note_own_changes(changes, decided, inputs.size()); }
  /// The flow has called a binding with effects, which may be what changes the answer of a query that was given one
  /// of the same handles, or was given none.
  void note_own_effect(std::span<const Value> arguments);
  /// An action of the flow's has changed this resource.
  void note_own_change(const Value& handle);

  std::vector<Guard> guards;
  std::vector<GuardInput> inputs;
  std::uint32_t choices_before = 0;
  /// The inputs from here on came after the last choice. A flow that writes one of those has acted on what it read, as
  /// one does that buys the last pie and is then asked where to eat it.
  std::uint32_t decided = 0;
  std::uint32_t least_depth = none;  ///< For the next guard.
  std::uint32_t base_depth = 0;      ///< How many waiting threads the flow left behind when it was rerouted.
  bool rerouted = false;  ///< A review sent the flow another way, so the later guards may not follow from the earlier.
  bool of_any_age = false;  ///< It comes from a save, so the world's stamps say nothing of it.
};

}  // namespace troupe::vm
