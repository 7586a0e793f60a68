#pragma once

namespace troupe::vm {

/// Ink's `POW`: the power as a double, rounded to a float. It is the same on every platform, which `std::pow` is not.
float power(double base, double exponent);

}  // namespace troupe::vm
