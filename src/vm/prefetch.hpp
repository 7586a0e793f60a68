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

/// Starts loading memory that is about to be used, so that several cache misses overlap. Any address is safe.
inline void prefetch(const void* start, std::size_t bytes) {
  constexpr std::size_t line = 64;
  constexpr std::size_t most = 1024;
  const auto first = reinterpret_cast<std::uintptr_t>(start);
  for (std::uintptr_t at = first & ~(line - 1); at < first + std::min(bytes, most); at += line) {
    TROUPE_PREFETCH_TO_WRITE(reinterpret_cast<const void*>(at));  // NOLINT(performance-no-int-to-ptr)
    std::atomic_signal_fence(std::memory_order_acq_rel);          // Or g++ drops the loop as having no effect.
  }
}

/// Some pieces of memory that will be needed together, to be prefetched by whoever knows when.
class Needs {
public:
  /// It ignores pieces past those that it has room for.
  void add(const void* start, std::size_t bytes) {
    if (bytes == 0 || start == nullptr || count_ == pieces_.size()) return;
    const auto first = reinterpret_cast<std::uintptr_t>(start);
    pieces_[count_++] = (first & ~(line - 1)) | std::min((first % line + bytes + line - 1) / line, most_lines);
  }
  void add(const auto& container) { add(std::data(container), std::size(container) * sizeof(*std::data(container))); }

  void prefetch() const {
    for (const std::uintptr_t piece : std::span(pieces_).first(count_))
      vm::prefetch(std::bit_cast<const void*>(piece & ~(line - 1)), piece % line * line);
  }

private:
  static constexpr std::uintptr_t line = 64;
  static constexpr std::uintptr_t most_lines = 16;

  std::array<std::uintptr_t, 12> pieces_{};  // The address of the first line, plus the number of lines.
  std::size_t count_ = 0;
};

}  // namespace troupe::vm
