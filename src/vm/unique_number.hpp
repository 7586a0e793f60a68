#pragma once

#include <atomic>
#include <cstdint>

namespace troupe::vm {

/// A number that no other call gives, on any thread. It is never 0.
inline std::uint64_t unique_number() {
  constexpr std::uint64_t block = 1024;  // A thread takes this many at once, so threads seldom write to one count.
  static constinit std::atomic<std::uint64_t> next_block{block};
  thread_local constinit std::uint64_t next = 0;
  if (next % block == 0) next = next_block.fetch_add(block, std::memory_order_relaxed);
  return next++;
}

}  // namespace troupe::vm
