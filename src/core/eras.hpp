#pragma once

#include <atomic>
#include <cstdint>

#include <troupe/world_builder.hpp>

namespace troupe::detail {

/// Numbers a world's eras, in rising order. Any thread may use it.
class Eras {
public:
  /// The moves of a lockstep world are replayed in others, so it always counts from zero.
  explicit Eras(const WorldPlan& plan) : next_(plan.distinct_eras && !plan.lockstep ? of_process_ : of_world_) {}

  std::uint32_t begin() { return next_++; }

private:
  static inline std::atomic<std::uint32_t> of_process_{1};
  std::atomic<std::uint32_t> of_world_{0};
  std::atomic<std::uint32_t>& next_;
};

}  // namespace troupe::detail
