#include "vm/power.hpp"

#include <cmath>

#include "story/builtins.hpp"

namespace troupe::vm {
namespace {

/// A number of about 100 bits, as a sum of two doubles. Its arithmetic is Dekker's, which uses only operations whose
/// results IEEE 754 fixes.
struct DoubleDouble {
  double high;
  double low = 0;

  static DoubleDouble sum(double large, double small) {
    const double high = large + small;
    return {high, small - (high - large)};
  }

  static DoubleDouble product(double left, double right) {
    const auto halves = [](double whole) {
      const double scaled = whole * (0x1p27 + 1);
      const double high = scaled - (scaled - whole);
      return DoubleDouble{high, whole - high};
    };
    const DoubleDouble a = halves(left);
    const DoubleDouble b = halves(right);
    const double high = left * right;
    return {high, a.high * b.high - high + a.high * b.low + a.low * b.high + a.low * b.low};
  }

  static DoubleDouble reciprocal(double number) {
    const DoubleDouble nearly_one = product(1 / number, number);
    return sum(1 / number, (1 - nearly_one.high - nearly_one.low) / number);
  }

  [[nodiscard]] DoubleDouble times(const DoubleDouble& other) const {
    const DoubleDouble main = product(high, other.high);
    return sum(main.high, main.low + (high * other.low + low * other.high));
  }

  [[nodiscard]] DoubleDouble square_root() const {
    const double root = std::sqrt(high);
    const DoubleDouble square = product(root, root);
    return sum(root, (high - square.high - square.low + low) / (2 * root));
  }
};

/// Multiplies together a square for each set bit of the exponent above its point, and a root for each below.
[[TROUPE_COLD]] double precise_power(double positive_base, double exponent) {
  const DoubleDouble base = exponent < 0 ? DoubleDouble::reciprocal(positive_base) : DoubleDouble{positive_base};
  double whole = 0;
  double fraction = std::modf(std::abs(exponent), &whole);
  DoubleDouble result{1};
  for (DoubleDouble square = base; whole > 0; square = square.times(square)) {
    if (std::modf(whole / 2, &whole) != 0) result = result.times(square);
  }
  for (DoubleDouble root = base; fraction > 0;) {
    root = root.square_root();
    double bit = 0;
    fraction = std::modf(fraction * 2, &bit);
    if (bit != 0) result = result.times(root);
  }
  return result.high;
}

}  // namespace

float power(double base, double exponent) {
  const double estimate = std::pow(base, exponent);
  // Libraries differ in the last bits, and MinGW's error grows with the exponent. That seldom reaches the float.
  const double error = estimate * 0x1p-44 * (1 + std::abs(exponent));
  const bool near_floats = std::abs(estimate) > 1e-50 && std::abs(estimate) < 1e50;
  if (!near_floats || std::abs(estimate) == 1 ||
      static_cast<float>(estimate - error) == static_cast<float>(estimate + error))
    return static_cast<float>(estimate);
  return static_cast<float>(std::copysign(precise_power(std::abs(base), exponent), estimate));
}

}  // namespace troupe::vm
