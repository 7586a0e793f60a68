#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "story/builtins.hpp"
#include "story/words.hpp"
#include "vm/power.hpp"
#include "vm/script.hpp"
#include "vm/value.hpp"

namespace troupe::vm {

using story::Operator;

/// Throws a `Fault` for a divert target, which is always a writer's slip.
bool is_truthy_slow(const Value& value);
inline bool is_truthy(const Value& value) { return value.is_integral() ? value.as_int() != 0 : is_truthy_slow(value); }

// These throw a `Fault` when the operator does not take such values.
Value apply(const Script& script, Operator op, const Value& left, const Value& right);
Value apply(const Script& script, Operator op, const Value& operand);

[[noreturn]] void throw_division_by_zero();
[[noreturn]] void throw_wrong_operands(Operator op, std::string_view what);

/// An operator on two ints or two floats. Ints wrap around, as the reference's do.
template <class Number>
[[TROUPE_ALWAYS_INLINE]] inline Value apply_to_numbers(Operator op, Number left, Number right) {
  constexpr bool integral = std::is_integral_v<Number>;
  using Wide = std::conditional_t<integral, std::int64_t, float>;
  const auto number = [](Wide result) {
    if constexpr (integral) {
      return Value::integer(static_cast<std::int32_t>(result));
    } else {
      return Value::real(result);
    }
  };
  if (integral && right == 0 && (op == Operator::Divide || op == Operator::Modulo)) throw_division_by_zero();
  switch (op) {
  case Operator::Add: return number(Wide{left} + right);
  case Operator::Subtract: return number(Wide{left} - right);
  case Operator::Multiply: return number(Wide{left} * right);
  case Operator::Divide: return number(Wide{left} / right);
  case Operator::Modulo:
    if constexpr (integral) {
      return number(Wide{left} % right);
    } else {
      return number(std::fmod(left, right));
    }
  case Operator::Equal: return Value::boolean(left == right);
  case Operator::NotEqual: return Value::boolean(left != right);
  case Operator::Less: return Value::boolean(left < right);
  case Operator::LessEqual: return Value::boolean(left <= right);
  case Operator::Greater: return Value::boolean(left > right);
  case Operator::GreaterEqual: return Value::boolean(left >= right);
  case Operator::And: return Value::boolean(left != 0 && right != 0);
  case Operator::Or: return Value::boolean(left != 0 || right != 0);
  // As in .NET, NaN wins and -0 is less than 0.
  case Operator::Min:
    return number(std::isnan(right) || right < left || (right == left && std::signbit(right)) ? right : left);
  case Operator::Max:
    return number(std::isnan(right) || right > left || (right == left && std::signbit(left)) ? right : left);
  case Operator::Pow: return Value::real(power(left, right));
  default: throw_wrong_operands(op, "numbers");
  }
}

}  // namespace troupe::vm
