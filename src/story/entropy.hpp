#pragma once

#include <cstdint>
#include <span>

namespace troupe::story {

/// Fills at most 32 numbers from the operating system's generator. Throws `Io`.
void draw_entropy(std::span<std::uint64_t> numbers);

}  // namespace troupe::story
