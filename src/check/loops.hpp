#pragma once

#include <span>
#include <vector>

#include "check/control_flow.hpp"

namespace troupe::checker {

/// The loops of choices that the code has no way out of, whatever the variables hold. These are traps even if they have
/// too many states to try.
class ClosedLoops {
public:
  explicit ClosedLoops(const ControlFlow& flow);

  /// If a pick that goes to this address can never end the flow: the first `Choice` of a loop that it leads to.
  /// Otherwise `none`.
  [[nodiscard]] Address after_pick(Address target) const { return loops_[flow_.block_at(target)]; }

private:
  const ControlFlow& flow_;
  std::vector<Address> loops_;  // By block.
};

/// Names the loop that a step ran away in by its first address, which is the same wherever in it the step was stopped.
/// `running` has the blocks that ran late in the step. If those hold no loop, as in a step too short to be watched, it
/// goes by `stack`, which is where each frame is, outermost first.
Address runaway_loop(const ControlFlow& flow, const std::vector<bool>& running, std::span<const Address> stack);

}  // namespace troupe::checker
