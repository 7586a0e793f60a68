#pragma once

// How much memory values take. Values share their parts, and threads share values, so no part has one owner to count it
// against. Each thread keeps a balance instead, and a step notes how that moves while it runs.

#include <cstddef>
#include <cstdint>

namespace troupe::vm {

/// The bytes of values that this thread has allocated, less those that it has freed.
inline constinit thread_local std::int64_t heap_balance = 0;

/// About what the allocator sets aside for a request.
constexpr std::size_t allocated_size(std::size_t bytes) { return (bytes + 23) / 16 * 16; }

}  // namespace troupe::vm
