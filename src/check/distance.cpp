#include "check/distance.hpp"

#include <algorithm>
#include <cmath>

#include "vm/operators.hpp"

namespace troupe::checker {
namespace {

using story::Operator;

double number_in(const vm::Value& value) {
  return value.is(vm::Type::Float) ? double{value.as_float()} : static_cast<double>(value.as_int());
}

Distance equality(double gap) { return gap == 0 ? Distance::of(true) : Distance{static_cast<float>(gap), 0}; }

Distance less(double left, double right) {
  return left < right ? Distance{0, static_cast<float>(right - left)}
                      : Distance{static_cast<float>(left - right + 1), 0};
}

/// How many items of `wanted` the list lacks.
double lacking(const vm::Value& list, const vm::Value& wanted) {
  return static_cast<double>(std::ranges::count_if(vm::Lists::items(wanted),
                                                   [&](story::ItemId item) { return !vm::Lists::holds(list, item); }));
}

std::optional<double> gap_between(const vm::Value& left, const vm::Value& right) {
  if (left.is_number() && right.is_number()) return std::abs(number_in(left) - number_in(right));
  if (left.is_list() && right.is_list()) return lacking(left, right) + lacking(right, left);
  if (!left.is_string() || !right.is_string()) return std::nullopt;
  const std::string_view one = left.text();
  const std::string_view other = right.text();
  auto gap = static_cast<double>(std::max(one.size(), other.size()));
  for (std::size_t at = 0; at < one.size() && at < other.size(); ++at) gap -= one[at] == other[at] ? 1 : 0;
  return gap;
}

}  // namespace

std::optional<Distance> compare(Operator op, const vm::Value& left, const vm::Value& right) {
  if (op == Operator::Equal || op == Operator::NotEqual) {
    const std::optional<double> gap = gap_between(left, right);
    if (!gap) return std::nullopt;
    return op == Operator::Equal ? equality(*gap) : equality(*gap).negated();
  }
  if (op == Operator::Has || op == Operator::Hasnt) {
    if (!left.is_list() || !right.is_list() || vm::Lists::count(right) == 0) return std::nullopt;
    return op == Operator::Has ? equality(lacking(left, right)) : equality(lacking(left, right)).negated();
  }
  if (!left.is_number() || !right.is_number()) return std::nullopt;
  const bool swapped = op == Operator::Greater || op == Operator::LessEqual;
  const Distance strict = swapped ? less(number_in(right), number_in(left)) : less(number_in(left), number_in(right));
  return op == Operator::Less || op == Operator::Greater ? strict : strict.negated();
}

std::optional<Distance> truth_of(const vm::Value& value) {
  if (value.is_number()) return equality(std::abs(number_in(value))).negated();
  if (value.is_string() || value.is_list()) return Distance::of(vm::is_truthy(value));
  return std::nullopt;
}

Distance both(Distance one, Distance other) {
  return {one.to_true + other.to_true, std::min(one.to_false, other.to_false)};
}

Distance either(Distance one, Distance other) { return both(one.negated(), other.negated()).negated(); }

}  // namespace troupe::checker
