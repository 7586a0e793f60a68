#pragma once

#include <cstdint>
#include <span>

#include "vm/rules.hpp"

namespace troupe::vm {

/// Runs one of the standard externals that only makes a value from its arguments. Throws a `Fault`.
Value apply_standard(Link link, std::span<const Value> arguments, const Limits& limits);
/// What that counts towards a step's limit.
std::uint64_t cost_of_standard(Link link, std::span<const Value> arguments);

}  // namespace troupe::vm
