#pragma once

#include <atomic>
#include <cstdint>

#include <troupe/world_builder.hpp>

namespace troupe::detail {

/// Numbers a world's eras, one after another. Any thread may use it.
class Eras {
public:
  /// Worlds have the same flow ids, so it is the era that keeps one from taking another's picks. But the moves of a
  /// lockstep world are replayed in others, so it counts from zero.
  explicit Eras(const WorldPlan& plan) : next_(plan.lockstep ? 0 : ++worlds_ * spread) {}

  std::uint32_t begin() { return next_++; }

  /// For two eras of one world, whose count may have wrapped round.
  static bool is_earlier(std::uint32_t era, std::uint32_t other) { return static_cast<std::int32_t>(era - other) < 0; }

private:
  /// The golden ratio of the range, which keeps the starts of any number of worlds about evenly apart.
  static constexpr std::uint32_t spread = 2'654'435'769;

  static inline std::atomic<std::uint32_t> worlds_{0};
  std::atomic<std::uint32_t> next_;
};

}  // namespace troupe::detail
