#pragma once

#include <span>

#include "vm/rules.hpp"

namespace troupe::vm {

/// Runs one of the standard externals that only makes a value from its arguments. Throws a `Fault`.
Value apply_standard(Link link, std::span<const Value> arguments, const Limits& limits);

}  // namespace troupe::vm
