#include "vm/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace troupe::vm {
namespace {

// In seconds.
constexpr double poll_interval = 0.05;
constexpr double soonest_check = 0.001;
constexpr double latest_check = 3e9;  // About a century, which the clock can always add.

double number_of(const Value& value) { return value.is(Type::Float) ? double{value.as_float()} : value.as_int(); }

Value with_rate(const Value& result, double rate) { return Value::real(result.as_float(), static_cast<float>(rate)); }

}  // namespace

Value Forecast::read(const Value& result, double per_second, Time now) {
  if (!read_at_) read_at_ = now;
  if (!result.is(Type::Float)) {
    change_in(1 / std::abs(per_second));
    return result;
  }
  grain_ = std::max(grain_, std::abs(number_of(result) / per_second) * std::numeric_limits<float>::epsilon());
  return with_rate(result, per_second);
}

Value Forecast::follow(story::Operator op, const Value& left, const Value& right, Value result) {
  using enum story::Operator;
  if (left.rate() == 0 && right.rate() == 0) return result;
  if (!left.is_number() || !right.is_number()) return change_in(poll_interval), result;
  const double gap = number_of(left) - number_of(right);
  const double closing = left.rate() - right.rate();
  switch (op) {
  case Add: return with_rate(result, left.rate() + right.rate());
  case Subtract: return with_rate(result, closing);
  case Multiply:
    if (left.rate() != 0 && right.rate() != 0) break;
    return with_rate(result, left.rate() * number_of(right) + right.rate() * number_of(left));
  case Divide:
    if (right.rate() != 0) break;
    return with_rate(result, left.rate() / number_of(right));
  case Modulo:
    if (right.rate() != 0) break;
    reach_multiple(left, std::abs(number_of(right)));
    return with_rate(result, left.rate());
  case Min:
  case Max: meet(gap, closing); return with_rate(result, ((gap < 0) == (op == Min) ? left : right).rate());
  case And:
  case Or:
    meet(number_of(left), left.rate());
    meet(number_of(right), right.rate());
    return result;
  case Equal:
  case NotEqual:
  case Less:
  case LessEqual:
  case Greater:
  case GreaterEqual: meet(gap, closing); return result;
  default: break;
  }
  change_in(poll_interval);
  return result;
}

Value Forecast::follow(story::Operator op, const Value& operand, Value result) {
  using enum story::Operator;
  if (operand.rate() == 0) return result;
  if (op == Negate || op == ToFloat) return with_rate(result, op == Negate ? -operand.rate() : operand.rate());
  op == Not ? meet(number_of(operand), operand.rate()) : reach_multiple(operand, 1);
  return result;
}

void Forecast::lose_track_of(const Value& value) {
  if (value.rate() != 0) change_in(poll_interval);
}

/// A check that comes early only leads to another, so rounding errs that way.
void Forecast::change_in(double seconds) {
  if (!read_at_) return;  // The rate is an earlier step's, on a temporary that its review left behind.
  const std::chrono::duration<double> wait(std::min(std::max({seconds - grain_, grain_, soonest_check}), latest_check));
  const Time time = *read_at_ + std::chrono::round<Time>(wait);
  change_ = std::min(time, change_.value_or(time));
}

void Forecast::meet(double gap, double rate) {
  if (rate != 0 && -gap / rate >= 0) change_in(-gap / rate);
}

void Forecast::reach_multiple(const Value& number, double of) {
  const double steps = number_of(number) / of;
  meet(number_of(number) - of * (number.rate() < 0 ? std::floor(steps) : std::ceil(steps)), number.rate());
}

}  // namespace troupe::vm
