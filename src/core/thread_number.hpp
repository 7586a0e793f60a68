#pragma once

#include <atomic>
#include <cstdint>

namespace troupe::detail {

/// For picking a shard that other threads seldom use. Threads are numbered as they first ask, and the numbers wrap.
inline std::uint8_t number_of_this_thread() {
  static std::atomic<std::uint8_t> threads{0};
  thread_local const std::uint8_t number = threads++;
  return number;
}

}  // namespace troupe::detail
