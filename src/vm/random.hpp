#pragma once

// Ink's reference runtime seeds a new `System.Random` for each random number and each shuffle.

#include <cstdint>
#include <span>

namespace troupe::vm {

/// Fills `draws` with the first numbers of .NET's generator for a seed, each from 0 to 2^31 - 2.
void first_draws(std::int32_t seed, std::span<std::int32_t> draws);

/// Which of `length` items a shuffle shows on its `visit`th visit, counted from 0.
std::int32_t shuffled_index(std::uint32_t seed, std::int32_t visit, std::int32_t length);

}  // namespace troupe::vm
