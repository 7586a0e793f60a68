#include "vm/print.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "vm/convert.hpp"

namespace troupe::vm {

std::string float_text(float number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number < 0 ? "-Infinity" : "Infinity";
  // fmt turns to an exponent below 1e-4, as .NET does, but not until 1e16, where .NET turns at 1e9.
  if (std::abs(number) >= 1e9F) {
    std::array<char, 32> digits;
    std::string text(
        digits.data(),
        std::to_chars(digits.data(), digits.data() + digits.size(), number, std::chars_format::scientific).ptr);
    text[text.find('e')] = 'E';
    return text;
  }
  std::string text = fmt::to_string(number);
  std::ranges::replace(text, 'e', 'E');
  return text;
}

std::string_view printed(const Script& script, const Value& value, std::string& scratch) {
  if (value.is_string() || value.is(Type::Tag)) return value.text();
  scratch.clear();
  if (value.is(Type::Int)) {
    const fmt::format_int digits(value.as_int());
    scratch.append(digits.data(), digits.size());
  } else if (value.is_list()) {
    script.lists.print(value, scratch);
  } else if (!value.is(Type::Void)) {
    scratch = to_string(to_host(script, value));
  }
  return scratch;
}

}  // namespace troupe::vm
