#pragma once

// What the machine knows of the step that it is running, in groups that are each reset or copied whole.

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "story/builtins.hpp"
#include "vm/context_view.hpp"
#include "vm/flow_state.hpp"
#include "vm/guard_recorder.hpp"

namespace troupe::vm {

struct RehearsalNotes;

/// Something for the host that the step did, kept until the step commits so that a re-run hides it.
struct Effect {
  std::uint32_t external;  ///< A cue; or `none`, for a binding's use of the dead handle `values[0]`.
  std::uint32_t position;  ///< The lines before it.
  std::vector<Value> values;
};

/// The threads that wait for the running one, outermost first.
class ThreadStack {
public:
  [[nodiscard]] const std::vector<Thread>& waiting() const { return threads_; }
  [[nodiscard]] std::size_t size() const { return threads_.size(); }
  [[nodiscard]] bool empty() const { return threads_.empty(); }
  /// The frames and temporaries in all their stacks.
  [[nodiscard]] std::size_t values() const { return values_; }

  void push(Thread thread) {
    values_ += values_in(thread.stack);
    threads_.push_back(std::move(thread));
  }
  Thread pop() {
    Thread thread = std::move(threads_.back());
    threads_.pop_back();
    values_ -= values_in(thread.stack);
    return thread;
  }
  void clear() {
    threads_.clear();
    values_ = 0;
  }
  void assign(std::span<const Thread> threads) {
    clear();
    for (const Thread& thread : threads) push(thread);
  }

private:
  std::vector<Thread> threads_;
  std::size_t values_ = 0;
};

/// What a step has said. It only grows, so going back is cutting it short.
struct Output {
  struct Tally {
    std::uint32_t lines = 0;
    /// `DONE` excuses running out of content until one more line is final: the reference forgets it then.
    std::uint32_t done_at_line = none;
    std::size_t extra_bytes = 0;  ///< In choices and effects, and what the host's copy of each tag adds.
  };

  struct Extent {
    Tally tally;
    Transcript::Mark transcript;
    std::size_t effects = 0;
    std::size_t warnings = 0;
  };

  [[nodiscard]] Extent extent() const { return {tally, transcript.mark(), effects.size(), warned_at.size()}; }
  [[TROUPE_ALWAYS_INLINE]] void cut_to(const Extent& extent) {
    tally = extent.tally;
    transcript.truncate(extent.transcript);
    effects.erase(effects.begin() + static_cast<std::ptrdiff_t>(extent.effects), effects.end());
    warned_at.resize(extent.warnings);
  }

  Tally tally;
  Transcript transcript;
  std::vector<Effect> effects;
  std::vector<Address> warned_at;
};

/// How far a step has got, and how it ended.
struct Outcome {
  Status status = Status::Ready;
  bool started = false;
  bool finished = false;
  bool acted = false;           ///< It has called an action, and cannot go back past that.
  bool calling = false;         ///< It has stopped at a call, which has yet to be answered.
  bool reviewed = false;        ///< So some of its choices may be withdrawn.
  bool refused = false;         ///< The pick.
  bool asked_for_pick = false;  ///< A query helped to check the pick, and no action has followed yet.
  bool called_query = false;
  bool woke = true;
  bool watch_held = false;              ///< The host's condition held when this step checked it.
  bool before_pick = false;             ///< It is checking whether the offer has expired, and has yet to take the pick.
  bool picked_in_time = false;          ///< It has found that the offer has not.
  bool noted_a_string = false;          ///< So any notes of strings that the machine has are this step's.
  bool returned = false;                ///< It has gone back to an interrupted offer.
  std::uint32_t expiry = none;          ///< The expiry that it is checking, or last found not to be due.
  std::uint64_t string_builder = 0;     ///< Until it first needs one.
  const FlowState* put_back = nullptr;  ///< An interrupted place that the flow is to rest at, just as it was.
  Value result;
  Value error = Value::literal("");
};

/// The condition that a step is working out, if it is. Meanwhile nothing can be written.
struct Check {
  enum class Purpose : std::uint8_t { Nothing, Sleep, Watch, Expiry, Rehearsal };

  Purpose purpose = Purpose::Nothing;
  std::uint32_t depth = 0;   ///< The frames below this are not the condition's to write to.
  std::size_t operands = 0;  ///< How many there were when it began,
  std::size_t levels = 0;    ///< and how many of the draft.
  RehearsalNotes* notes = nullptr;
  bool reviewing = false;  ///< The rehearsal is part of a review.
};

/// A step's allowance of work, in the units of cost.hpp, and the memory that it has taken.
struct Budget {
  /// What is left before it yields, plus the address of the running instruction. So straight code uses it up without
  /// touching it, and a jump adds the distance that it goes.
  std::int64_t fuel = 0;
  std::uint64_t granted = 0;  ///< All the fuel given so far.
  std::int64_t grown =
      0;  ///< The bytes of values that it has made, less those freed. While it runs, add `heap_balance`.
  std::int64_t held_before = 0;  ///< The bytes of values that the flow held when it began, or more.
};

/// A moment that a step can go back to.
struct Checkpoint {
  Position position;
  std::vector<PendingChoice> choices;
  ContextView::Mark state;
  Output::Extent output;
  Budget budget;
  const FlowState* beneath = nullptr;
  GuardRecorder::Progress guards;
};

}  // namespace troupe::vm
