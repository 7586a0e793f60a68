#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <iterator>

namespace troupe::vm {

/// Starts loading memory that is about to be used, so that several cache misses overlap. Any address is safe.
inline void prefetch(const void* start, std::size_t bytes) {
  constexpr std::size_t line = 64;
  constexpr std::size_t most = 1024;
  const auto first = reinterpret_cast<std::uintptr_t>(start);
  for (std::uintptr_t at = first & ~(line - 1); at < first + std::min(bytes, most); at += line) {
    __builtin_prefetch(reinterpret_cast<const void*>(at), 1);  // NOLINT(performance-no-int-to-ptr)
    std::atomic_signal_fence(std::memory_order_acq_rel);       // Or g++ drops the loop as having no effect.
  }
}

void prefetch_all(const auto& container) {
  prefetch(std::data(container), std::size(container) * sizeof(*std::data(container)));
}

}  // namespace troupe::vm
