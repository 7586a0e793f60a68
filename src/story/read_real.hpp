#pragma once

#include <charconv>
#include <concepts>
#include <string_view>

#ifndef __cpp_lib_to_chars
#include <cmath>
#include <locale>
#include <sstream>
#include <string>
#endif

namespace troupe::story {

/// The nearest number to a decimal, in any locale; or `out_of_range`, if it is too large or too small to hold.
template <std::floating_point Real>
Real read_real(std::string_view digits, Real out_of_range = 0) {
  Real number = out_of_range;
#ifdef __cpp_lib_to_chars
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
#else
  // libc++ 19's `from_chars` reads only integers. Its streams fail on a subnormal number, but still give it.
  std::istringstream text{std::string(digits)};
  text.imbue(std::locale::classic());
  return text >> number || std::fpclassify(number) == FP_SUBNORMAL ? number : out_of_range;
#endif
}

}  // namespace troupe::story
