#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <troupe/tick.hpp>

#include "actors/step.hpp"
#include "core/flow_record.hpp"

namespace troupe::actors {

/// One lockstep tick, which has the world's lease, so none of its flows can be despawned.
///
/// Every step starts in parallel from one version. One that reaches a World write or an action is put off:
/// when no other is running, the world actor runs those again in flow order, so nothing depends on timing.
/// Keeping thousands of short steps would cost more than that. A long one finishes with its writes buffered and is
/// kept, and runs again only if a flow before it has changed what it read, which gives the same result. Each flow
/// touches only its own slot, and the last to finish ends the tick.
///
/// While the steps that it runs in order are long, the world actor has the next few *run ahead* on their flows' actors,
/// from the newest version. Those are kept in the same way.
class Tick {
public:
  /// Flows spawned after this, and later readings of the clock, are no part of the tick.
  Tick(std::shared_ptr<WorldCore> core, std::vector<Move> moves, Pace pace, Reply<TickResult> reply);

  void take(Lease lease);
  /// The tick owns itself from here.
  static void start(std::unique_ptr<Tick> tick);

  [[nodiscard]] const Lease& lease() const { return *lease_; }
  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] Pace pace() const { return pace_; }

  // For the flow in one slot. After `put_off` or `finish` the tick may be gone.

  /// The first flow of each batch passes the tick on to the others, so that a batch is one job for a worker.
  void invite_batch(std::uint32_t slot);
  /// Whether something that the flow's conditions read has changed.
  [[nodiscard]] bool is_woken(std::uint32_t slot) const { return slots_[slot].woken; }
  /// The slot's move, if it has one that the flow can make. One that it cannot is refused.
  std::optional<vm::Request> request_for(std::uint32_t slot, const detail::FlowRecord& flow);
  [[nodiscard]] StepPtr make_step(std::uint32_t slot);
  [[nodiscard]] detail::StepOptions options_for(std::uint32_t slot, bool waking);
  /// The flow stays busy, and so lends its state to the step that the world actor will begin again.
  void put_off(StepPtr step);
  /// The same for a step that is over, and has only to commit.
  void keep(StepPtr step);
  /// Moves from the turn, which is null if the flow has no new one.
  void finish(std::uint32_t slot, Turn* turn);

  /// The slot's step, begun again from the newest version. It must come back in `RanAhead`.
  StepPtr begin_ahead(std::uint32_t slot);

  // For the world actor.

  /// Gives the next step that was put off or kept, to be admitted. After it gives null the tick may be gone.
  /// It must not be running ahead.
  StepPtr next_in_order();
  /// Whether that would give a step now.
  [[nodiscard]] bool has_next_in_order() { return skip_to_next() && !slots_[next_in_order_].ahead; }
  [[nodiscard]] bool next_is_ahead() { return skip_to_next() && slots_[next_in_order_].ahead; }
  /// Sends ahead those of the next few steps that have yet to run, or that are stale.
  void send_ahead(const std::function<bool(ActorStep&)>& is_stale);
  void take_back(StepPtr step);
  /// A step is over, and is about to commit.
  void note_commit(const ActorStep& step);

private:
  struct Slot {
    [[nodiscard]] bool waits_for_order() const { return ahead || put_off || kept; }

    FlowId id{};
    Move* move = nullptr;
    FlowActor* flow = nullptr;
    std::optional<vm::Request> put_off = {};
    StepPtr kept = {};
    std::unique_ptr<Error> refusal = {};
    std::vector<Event> events = {};  ///< They are emitted at the end, in flow order.
    bool woken = false;
    bool ahead = false;     ///< Its flow's actor has the rest of the slot meanwhile.
    bool waking = false;    ///< Of the step that was put off.
    bool has_turn = false;  ///< It is in the result, at the slot's own index.
  };

  /// Throws, having changed nothing, if the tick cannot be run.
  void prepare();
  void fill_slots(const std::vector<FlowTable::Due>& due);
  void arrive();
  /// Returns whether any step is left.
  bool skip_to_next();
  StepPtr begin_again(std::uint32_t slot, bool buffers_writes);
  /// Has what went wrong reported, unless the host takes the result.
  void note_failures() const;
  static void end(std::shared_ptr<Tick> tick);

  std::shared_ptr<WorldCore> core_;
  std::vector<Move> moves_;
  Pace pace_;
  Time now_;
  bool follows_load_;
  FlowId last_flow_;
  Reply<TickResult> reply_;
  TickResult result_;
  std::optional<Lease> lease_;
  std::vector<Slot> slots_;
  std::uint32_t batch_ = 1;
  std::atomic<bool> any_faulted_{false};
  bool in_order_ = false;  // The parallel part is over.
  std::uint32_t next_in_order_ = 0;
  std::uint32_t window_end_ = 0;  // The steps from the next in order up to here have had their chance to run ahead,
  std::uint32_t in_window_ = 0;   // and there are this many.
  int merit_ = 0;                 // Above zero while running ahead would have paid for the latest steps.
  alignas(64) std::atomic<std::size_t> running_{0};
};

}  // namespace troupe::actors
