#pragma once

#include <chrono>
#include <cstdint>
#include <limits>

namespace troupe::server {

using Moment = std::chrono::steady_clock::time_point;

/// Milliseconds since 1970. Stored times use it, so that they mean the same after a restart.
using WallTime = std::int64_t;

inline constexpr WallTime never = std::numeric_limits<WallTime>::max();

inline WallTime wall_now() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace troupe::server
