#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>

#include "story/builtins.hpp"

namespace troupe::vm {

constexpr std::uintptr_t cache_line = 64;

/// The first line, and those after it that begin before `end`.
inline void prefetch_lines(std::uintptr_t first, std::uintptr_t end) {
  do {
    TROUPE_PREFETCH_TO_WRITE(std::bit_cast<const void*>(first));
    std::atomic_signal_fence(std::memory_order_acq_rel);  // Or g++ drops the loop as having no effect.
    first += cache_line;
  } while (first < end);
}

/// Starts loading memory that is about to be used, so that several cache misses overlap. Any address is safe.
inline void prefetch(const void* start, std::size_t bytes) {
  constexpr std::size_t most = 1024;
  const auto first = reinterpret_cast<std::uintptr_t>(start);
  prefetch_lines(first & ~(cache_line - 1), first + std::min(bytes, most));
}

/// Some pieces of memory that will be needed together, to be prefetched by whoever knows when.
class Needs {
public:
  /// It ignores pieces past those that it has room for.
  [[TROUPE_ALWAYS_INLINE]] void add(const void* start, std::size_t bytes) {
    if (bytes == 0 || start == nullptr || count_ == pieces_.size()) return;
    const auto first = reinterpret_cast<std::uintptr_t>(start);
    pieces_[count_++] = (first & ~(line - 1)) | std::min((first % line + bytes + line - 1) / line, most_lines);
  }
  void add(const auto& container) { add(std::data(container), std::size(container) * sizeof(*std::data(container))); }

  void prefetch() const {
    for (const std::uintptr_t piece : std::span(pieces_).first(count_))
      prefetch_lines(piece & ~(line - 1), (piece & ~(line - 1)) + piece % line * line);
  }

private:
  static constexpr std::uintptr_t line = cache_line;
  static constexpr std::uintptr_t most_lines = 16;

  std::array<std::uintptr_t, 12> pieces_{};  // The address of the first line, plus the number of lines.
  std::size_t count_ = 0;
};

}  // namespace troupe::vm
