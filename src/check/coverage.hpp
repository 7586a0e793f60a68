#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <limits>
#include <vector>

#include "check/control_flow.hpp"

namespace troupe::checker {

using Clock = std::chrono::steady_clock;

/// One way that a decision can go: twice its address, plus 1 for true.
using Goal = std::uint32_t;

constexpr Goal goal_of(Address decision, bool outcome) { return 2 * decision + (outcome ? 1 : 0); }
constexpr Address decision_of(Goal goal) { return goal / 2; }

/// What the steps so far have done, on any thread.
class Coverage {
public:
  explicit Coverage(std::size_t instructions) : run_(instructions), distances_(2 * instructions) {
    for (std::atomic<float>& distance : distances_) distance = std::numeric_limits<float>::infinity();
  }

  /// It is known only of the start of a block, and of an instruction that reaches a passage.
  [[nodiscard]] bool has_run(Address address) const { return run_[address].load(std::memory_order_relaxed); }
  /// Returns whether that is news.
  bool note_run(Address address) { return !run_[address].exchange(true, std::memory_order_relaxed); }

  [[nodiscard]] bool is_met(Goal goal) const { return distances_[goal].load(std::memory_order_relaxed) == 0; }
  /// Returns whether no step has come so near.
  bool note_distance(Goal goal, float distance) {
    for (float least = distances_[goal].load(std::memory_order_relaxed); distance < least;) {
      if (distances_[goal].compare_exchange_weak(least, distance, std::memory_order_relaxed)) return true;
    }
    return false;
  }

  std::atomic<std::uint32_t> runaways{0};  ///< Steps that ran until they passed a limit.

private:
  std::vector<std::atomic<bool>> run_;
  std::vector<std::atomic<float>> distances_;
};

}  // namespace troupe::checker
