#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include <troupe/tick.hpp>

#include "actors/step.hpp"
#include "api/flow_record.hpp"

namespace troupe::actors {

/// One lockstep tick, which has the world's lease.
///
/// Every step starts in parallel from one version, and pauses at its first World write or action. When
/// none is running, the paused ones go to the world actor in flow order, so nothing depends on timing.
/// Each flow touches only its own slot, and the last to finish ends the tick.
class Tick {
public:
  /// Flows spawned after this, and later readings of the clock, are no part of the tick.
  Tick(std::shared_ptr<WorldCore> core, std::vector<Move> moves, Pace pace, Reply<TickResult> reply);

  void take(Lease lease) { lease_ = std::move(lease); }
  /// The tick owns itself from here.
  static void start(std::unique_ptr<Tick> tick);

  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] Pace pace() const { return pace_; }

  // For the flow in one slot. After `pause` or `finish` the tick may be gone.
  [[nodiscard]] const std::optional<detail::Order>& order(std::uint32_t slot) const { return slots_[slot].order; }
  void refuse(std::uint32_t slot, const Error& error) { slots_[slot].refusal = error; }
  void pause(StepPtr step);
  void finish(std::uint32_t slot, std::optional<Turn> turn, std::vector<DeadHandleDeref> dead, bool woke);

private:
  struct Slot {
    FlowPtr flow;
    std::optional<detail::Order> order;
    std::optional<Error> refusal;
    StepPtr paused;
    std::optional<Turn> turn;
    std::vector<DeadHandleDeref> dead;
    bool woke = false;
  };

  void fill_slots();
  void arrive();
  static void end(std::shared_ptr<Tick> tick);

  std::shared_ptr<WorldCore> core_;
  std::vector<Move> moves_;
  Pace pace_;
  Time now_;
  FlowId last_flow_;
  Reply<TickResult> reply_;
  TickResult result_;
  Lease lease_;
  std::vector<Slot> slots_;
  bool in_order_ = false;  // The paused steps have gone to the world.
  alignas(64) std::atomic<std::size_t> running_{0};
};

}  // namespace troupe::actors
