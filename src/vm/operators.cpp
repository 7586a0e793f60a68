#include "vm/operators.hpp"

#include <cstring>

#include <fmt/core.h>

#include "vm/collections.hpp"
#include "vm/print.hpp"

#ifdef _WIN32
#include <boost/algorithm/searching/knuth_morris_pratt.hpp>
#endif

namespace troupe::vm {
namespace {

float to_float(const Value& number) {
  return number.is(Type::Float) ? number.as_float() : static_cast<float>(number.as_int());
}

/// One of the values that Troupe adds to ink. They compare with anything, and are in no order.
bool is_extension(const Value& value) {
  return value.is(Type::Null) || value.is(Type::Handle) || value.is_collection();
}

[[noreturn]] void throw_void_operand(Operator op) {
  throw Fault{
      fmt::format("'{}' was given the result of a function that returned nothing; add '~ return' with a value to it",
                  spelling(op))};
}

[[noreturn]] void throw_mismatch(Operator op, const Value& left, const Value& right) {
  throw_wrong_operands(op, fmt::format("{} and {}", type_name(left), type_name(right)));
}

bool equal_members(const Value& left, const Value& right) {
  if (left.is_number() && right.is_number() && left.is(Type::Float) != right.is(Type::Float))
    return to_float(left) == to_float(right);
  if (left.is_integral() && right.is_integral()) return left.as_int() == right.as_int();
  if (left.is_list() && right.is_list()) return Lists::equal(left, right);
  if (!left.is_collection() || left.type() != right.type()) return same(left, right);
  return left.identical(right) || left.object<Collection>().equals(right.object<Collection>(), equal_members);
}

Value apply_to_lists(const Lists& lists, Operator op, const Value& left, const Value& right) {
  if (left.is_list() && right.is(Type::Int) && (op == Operator::Add || op == Operator::Subtract)) {
    return lists.shifted(left, apply_to_numbers(op, 0, right.as_int()).as_int());
  }
  if (!left.is_list() || !right.is_list()) throw_mismatch(op, left, right);
  switch (op) {
  case Operator::Add: return lists.united(left, right);
  case Operator::Subtract: return lists.without(left, right);
  case Operator::Intersect: return lists.intersected(left, right);
  case Operator::Has: return Value::boolean(Lists::contains(left, right));
  case Operator::Hasnt: return Value::boolean(!Lists::contains(left, right));
  case Operator::Equal: return Value::boolean(Lists::equal(left, right));
  case Operator::NotEqual: return Value::boolean(!Lists::equal(left, right));
  case Operator::Less:
  case Operator::LessEqual:
  case Operator::Greater:
  case Operator::GreaterEqual: return Value::boolean(lists.compare(op, left, right));
  default: throw_mismatch(op, left, right);
  }
}

/// `find` takes the product of the two lengths at worst, which for the longest strings is hours.
bool has_substring(std::string_view text, std::string_view part) {
  if (part.empty() || part.size() > text.size()) return part.empty();
#ifdef _WIN32
  return boost::algorithm::knuth_morris_pratt_search(text.begin(), text.end(), part.begin(), part.end()).first !=
         text.end();
#else
  return memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
#endif
}

/// One side is a string, and the other counts as it would print.
Value apply_to_strings(const Script& script, Operator op, const Value& left, const Value& right) {
  std::string scratch;
  const std::string_view first = printed(script, left, scratch);
  const std::string_view second = printed(script, right, scratch);
  switch (op) {
  case Operator::Add: return left.is_string() ? left.appended(second) : Value::string(first, second);
  case Operator::Equal: return Value::boolean(first == second);
  case Operator::NotEqual: return Value::boolean(first != second);
  case Operator::Has: return Value::boolean(has_substring(first, second));
  case Operator::Hasnt: return Value::boolean(!has_substring(first, second));
  default: throw_mismatch(op, left, right);
  }
}

Value single_or_empty(ItemId item) { return item == none ? Lists::empty() : Lists::single(item); }

}  // namespace

void throw_division_by_zero() { throw Fault{"division by zero; check the divisor first"}; }

void throw_wrong_operands(Operator op, std::string_view what) {
  const std::string_view name = op == Operator::Intersect ? "^" : op == Operator::Negate ? "-" : spelling(op);
  throw Fault{fmt::format("'{}' does not work on {}", name, what)};
}

bool is_truthy_slow(const Value& value) {
  if (value.is(Type::Float)) return value.as_float() != 0;
  if (value.is_string()) return !value.text().empty();
  if (value.is_list()) return Lists::count(value) != 0;
  if (value.is(Type::Array) || value.is(Type::Map)) return value.object<Collection>().entries.size() != 0;
  if (value.is(Type::Target)) {
    throw Fault{"a divert target is used as a condition; drop the arrow to test its visits, or add () to call it"};
  }
  return value.is(Type::Handle) || value.is_collection();
}

Value apply(const Script& script, Operator op, const Value& left, const Value& right) {
  if (left.is_integral() && right.is_integral()) return apply_to_numbers(op, left.as_int(), right.as_int());
  if (left.is_number() && right.is_number()) return apply_to_numbers(op, to_float(left), to_float(right));
  if (left.is(Type::Void) || right.is(Type::Void)) throw_void_operand(op);

  const bool lists = left.is_list() || right.is_list();
  const bool extended = is_extension(left) || is_extension(right);
  const bool targets = left.is(Type::Target) && right.is(Type::Target);
  if ((op == Operator::And || op == Operator::Or) && (lists || extended)) {
    return apply_to_numbers<std::int32_t>(op, is_truthy(left), is_truthy(right));
  }
  if ((op == Operator::Equal || op == Operator::NotEqual) && (extended || targets)) {
    return Value::boolean(equal_members(left, right) == (op == Operator::Equal));
  }
  if (lists) return apply_to_lists(script.lists, op, left, right);
  const auto prints = [](const Value& value) { return value.is_string() || value.is_number() || is_extension(value); };
  if ((left.is_string() && prints(right)) || (right.is_string() && prints(left)))
    return apply_to_strings(script, op, left, right);
  throw_mismatch(op, left, right);
}

Value apply(const Script& script, Operator op, const Value& operand) {
  if (operand.is_list()) {
    const Lists& lists = script.lists;
    switch (op) {
    case Operator::Not: return Value::integer(Lists::count(operand) == 0 ? 1 : 0);
    case Operator::ListMin: return single_or_empty(lists.least(operand));
    case Operator::ListMax: return single_or_empty(lists.greatest(operand));
    case Operator::ListAll: return lists.all(operand);
    case Operator::ListInvert: return lists.inverted(operand);
    case Operator::ListCount: return Value::integer(static_cast<std::int32_t>(Lists::count(operand)));
    case Operator::ListValue: return Value::integer(lists.value_of(lists.greatest(operand)));
    default: break;
    }
  } else if (op == Operator::Not && (operand.is_number() || is_extension(operand))) {
    return Value::boolean(!is_truthy(operand));
  } else if (op == Operator::ToFloat && operand.is_number()) {
    return Value::real(to_float(operand));
  } else if (operand.is_integral()) {
    if (op == Operator::Negate) return apply_to_numbers(Operator::Subtract, 0, operand.as_int());
    if (op == Operator::Floor || op == Operator::Ceiling || op == Operator::ToInt)
      return Value::integer(operand.as_int());
  } else if (operand.is(Type::Float)) {
    const float number = operand.as_float();
    if (op == Operator::Negate) return Value::real(-number);
    if (op == Operator::Floor) return Value::real(std::floor(number));
    if (op == Operator::Ceiling) return Value::real(std::ceil(number));
    // The reference gives the least int for a float that is out of range or not a number.
    if (op == Operator::ToInt)
      return Value::integer(std::abs(number) < 0x1p31F ? static_cast<std::int32_t>(number) : INT32_MIN);
  }
  if (operand.is(Type::Void)) throw_void_operand(op);
  throw_wrong_operands(op, type_name(operand));
}

}  // namespace troupe::vm
