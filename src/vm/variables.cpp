#include <fmt/core.h>

#include "vm/collections.hpp"
#include "vm/machine.hpp"
#include "vm/operators.hpp"
#include "vm/sizes.hpp"
#include "vm/unique_number.hpp"

namespace troupe::vm {
namespace {

/// About the work of going through a value once.
std::uint64_t cost_of_reading(const Value& value) {
  if (value.is_string()) return cost::of_bytes(value.text().size());
  if (value.is_collection()) return cost::of_bytes(unshared_size(value));
  return value.is(Type::List) ? cost::allocation + Lists::count(value) + value.object<ListObject>().masks.size() : 0;
}

}  // namespace

void Machine::visit(story::ContainerId container) {
  const story::ContainerCode& counters = program_->containers[container];
  if (counters.visits != none) view_.count_one_more(counters.visits);
  if (counters.turns != none) {
    const std::int32_t turn = view_.counter(story::TurnCounter);
    view_.set_counter(counters.turns, apply_to_numbers(Operator::Add, turn, 1).as_int());
  }
}

void Machine::assign_global(std::uint32_t global) {
  Value value = operands_.pop();
  if (value.is(Type::Ref)) [[unlikely]]
    value = read_through(value);
  Value& variable = view_.edit_variable(global, value);
  rules_->script.lists.assign(variable, std::move(value));
}

const Value& Machine::missing_temporary(std::uint32_t name) {
  static const Value zero = Value::integer(0);
  warn(fmt::format("the variable '{}' is read before its '~ temp' line has run, and counts as 0",
                   program_->temporaries[name]));
  return zero;
}

/// Follows a reference to a reference. Diverts within one frame can tie them in a loop.
Value Machine::follow_refs(Value ref) {
  for (std::size_t hops = 0; ref.ref_frame() != none; ++hops) {
    const Value* next = stack_.find_in(ref.ref_frame(), ref.ref_name());
    if (next == nullptr || !next->is(Type::Ref)) break;
    if (hops > stack_.temporary_count())
      throw Fault{"two 'ref' parameters refer to each other; give them names of their own"};
    ref = *next;
  }
  return ref;
}

const Value& Machine::read_through(const Value& ref) {
  const Value last = final_ref(ref);
  if (last.ref_frame() == none) return view_.variable(last.ref_name());
  const Value* value = stack_.find_in(last.ref_frame(), last.ref_name());
  return value != nullptr ? *value : missing_temporary(last.ref_name());
}

Value Machine::make_ref(const story::Instruction& instruction) {
  const Value* temporary = stack_.find(instruction.a, none);
  if (temporary == nullptr && instruction.b != none) return Value::global_ref(instruction.b);
  return final_ref(Value::temporary_ref(instruction.a, stack_.depth() - 1));
}

bool Machine::ask_to_write_through(const Value& ref) {
  const Value last = final_ref(ref);
  if (last.ref_frame() == none) return view_.ask_to_write_variable(last.ref_name());
  return !checking_condition() || last.ref_frame() >= check_.depth;
}

void Machine::assign_temporary(const story::Instruction& instruction) {
  std::uint32_t name = instruction.a;
  Value* variable = stack_.find(name, instruction.b);
  if (variable != nullptr && variable->is(Type::Ref)) {
    const Value last = final_ref(*variable);
    if (last.ref_frame() == none) return assign_global(last.ref_name());
    name = last.ref_name();
    variable = stack_.find_in(last.ref_frame(), name);
  }
  if (variable == nullptr) {
    throw Fault{fmt::format("the variable '{}' is set before its '~ temp' line has run", program_->temporaries[name])};
  }
  rules_->script.lists.assign(*variable, operands_.pop());
}

void Machine::binary(Operator op, Value right) {  // NOLINT(performance-unnecessary-value-param): keeps it in registers
  Value& left = operands_.top();
  if (left.is(Type::SmallList) && right.is(Type::SmallList)) {
    charge(cost::operation);
    left = apply(rules_->script, op, left, right);
    return;
  }
  charge_for_operands(op, left, right);
  const bool builds_on = left.is(Type::String) && left.is_latest_of(string_builder());
  Value result = apply(rules_->script, op, left, right);
  if (checking_condition()) result = forecast_.follow(op, left, right, std::move(result));
  if (result.is(Type::String) && !result.identical(left)) {
    check_string_size(result.text().size());
    // Whether it was copied depends on who else has the string, so the charge goes only by what this step has done.
    builds_on ? left.set_builder(0) : charge(cost::allocation + cost_of_reading(result));
    result.set_builder(string_builder());
  }
  left = std::move(result);
}

std::uint64_t Machine::string_builder() {
  if (outcome_.string_builder == 0) outcome_.string_builder = unique_number();
  return outcome_.string_builder;
}

/// Before the operator runs, since one that prints a collection could take more than the step may.
void Machine::charge_for_operands(Operator op, const Value& left, const Value& right) {
  charge(op == Operator::Pow || op == Operator::Modulo ? 4 * cost::operation : cost::operation);
  if (left.is_number() && right.is_number()) return;
  const bool only_types_compared =
      left.is_collection() != right.is_collection() && (op == Operator::Equal || op == Operator::NotEqual);
  if (only_types_compared) return;
  if (left.is_string() != right.is_string()) charge_for_printing(left.is_string() ? right : left);
  if (left.is_list() && right.is(Type::Int)) charge(Lists::count(left) * cost::operation);
  if (op == Operator::Has || op == Operator::Hasnt) charge(left.is_string() ? cost_of_reading(left) : 0);
  const bool appends = op == Operator::Add && left.is_string();
  charge(cost_of_reading(right) + (appends ? 0 : cost_of_reading(left)));
}

void Machine::unary(Operator op) {
  Value& operand = operands_.top();
  Value result = apply(rules_->script, op, operand);
  if (checking_condition()) result = forecast_.follow(op, operand, std::move(result));
  charge(cost::operation +
         (operand.is(Type::List) || result.is(Type::List) ? cost_of_reading(operand) + cost_of_reading(result) : 0));
  operand = std::move(result);
}

void Machine::check_string_size(std::uint64_t bytes) const {
  if (bytes > rules_->limits.string_bytes) {
    throw Fault{
        fmt::format("a string is longer than {} bytes; raise Limits::string_bytes", rules_->limits.string_bytes), true};
  }
}

}  // namespace troupe::vm
