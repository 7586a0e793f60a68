#pragma once

// What work counts towards a step's limit, in plain instructions. These are estimates and no clock is read, so that a
// story faults at the same place on every machine and in every replay.

#include <cstdint>

namespace troupe::vm::cost {

constexpr std::uint64_t jump = 8;         ///< One of `Limits::step_jumps`: a jump, and the code that leads to it.
constexpr std::uint64_t operation = 8;    ///< An operator on anything but ints, or any work on one value or item.
constexpr std::uint64_t allocation = 32;  ///< With its release.
constexpr std::uint64_t binding = 128;    ///< A call to the host, which may travel to another actor.

constexpr std::uint64_t of_bytes(std::uint64_t count) { return count / 4; }

}  // namespace troupe::vm::cost
