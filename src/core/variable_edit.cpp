#include "core/variable_edit.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "core/insist.hpp"
#include "core/names.hpp"
#include "vm/convert.hpp"
#include "vm/operators.hpp"

namespace troupe::detail {
namespace {

/// One variable, and what the host may give it. Ink's variables have no types, and `VAR x = 0` is how a story declares
/// one for a handle or a collection. So only a list or a divert target, as declared, says what a variable is for.
class VariableSlot {
public:
  VariableSlot(const Setup& setup, std::uint32_t global, const vm::Value& current)
      : setup_(setup),
        script_(setup.script()),
        name_(setup.program().globals[global]),
        declared_(script_.defaults[global]),
        current_(current) {}

  [[nodiscard]] vm::Value set_to(const Value& value) const {
    if (const auto* list = value.get_if<List>()) return script_.lists.assigned_over(current_, import_list(*list));
    if (declared_.is_list() && current_.is_list()) refuse_for_list(value);
    if (declared_.is(vm::Type::Target) && current_.is(vm::Type::Target) && value.is<std::string>())
      refuse("holds a divert target, and was given a string; pass a troupe::DivertTarget");
    return vm::from_host(script_, value, setup_.rules.limits);
  }

  /// `op` is `Add` or `Subtract`.
  [[nodiscard]] vm::Value changed_by(vm::Operator op, const Value& amount) const {
    if (current_.is_list()) {
      if (!amount.is<List>()) refuse_for_list(amount);
      return script_.lists.assigned_over(current_, apply(script_, op, current_, import_list(amount.as<List>())));
    }
    if (!current_.is(vm::Type::Int) && !current_.is(vm::Type::Float))
      refuse(fmt::format("holds {}, and only a number or a list can be added to; use set", type_name(current_)));
    if (!amount.is<std::int32_t>() && !amount.is<float>())
      refuse(fmt::format("holds a number, and was given {}; pass an int or a float", amount.type_name()));
    if (current_.is(vm::Type::Int) && amount.is<std::int32_t>()) {
      const std::int64_t by = amount.as<std::int32_t>();
      const std::int64_t sum = current_.as_int() + (op == vm::Operator::Add ? by : -by);
      if (!std::in_range<std::int32_t>(sum))
        refuse(fmt::format("would be {}, which does not fit in ink's 32-bit int; use a smaller amount", sum));
    }
    return apply(script_, op, current_, vm::from_host(script_, amount, setup_.rules.limits));
  }

private:
  [[noreturn]] void refuse(std::string_view problem) const {
    throw Error(ErrorCode::InvalidArgument, fmt::format("'{}' {}", name_, problem));
  }

  [[noreturn]] void refuse_for_list(const Value& value) const {
    refuse(fmt::format("holds a list, and was given {}; pass a troupe::List of its items' names", value.type_name()));
  }

  /// The lists that the story has used the variable for.
  [[nodiscard]] vm::Origins own_lists() const {
    vm::Origins lists;
    for (const vm::Value* held : {&declared_, &current_}) {
      for (const story::ListId list : held->is_list() ? script_.lists.origins(*held) : vm::Origins()) {
        if (std::ranges::count(lists, list) == 0) lists.push_back(list);
      }
    }
    return lists;
  }

  /// A `VAR` may mix the items of any lists, as ink's manual shows. A `LIST`'s own variable is for its own items.
  [[nodiscard]] vm::Value import_list(List list) const {
    const story::ListTable& table = script_.program.lists;
    const vm::Origins own = own_lists();
    const bool declared_by_list = table.find_list(name_) != story::none;
    for (std::string& item : list.items) {
      const story::ItemId id = find_list_item(script_.program, item, {own.data(), own.size()});
      item = table.full_name(id);
      if (declared_by_list && std::ranges::count(own, table.item(id).list) == 0)
        refuse(fmt::format("is a LIST, and '{}' is an item of another; to mix lists, declare a VAR", item));
    }
    return vm::from_host(script_, std::move(list), setup_.rules.limits);
  }

  const Setup& setup_;
  const vm::Script& script_;
  std::string_view name_;
  const vm::Value& declared_;
  const vm::Value& current_;
};

}  // namespace

VariableEdit VariableEdit::of(std::string variable, Value value, Operation operation) {
  VariableEdit edit{.writes = {}, .operation = operation};
  edit.writes.push_back({std::move(variable), std::move(value)});
  return edit;
}

VariableEdit VariableEdit::of(std::map<std::string, Value> values) {
  VariableEdit edit;
  edit.writes.reserve(values.size());
  for (auto& [variable, value] : values) edit.writes.push_back({variable, std::move(value)});
  return edit;
}

bool VariableEdit::writes_to(const Setup& setup, Scope scope) const {
  return std::ranges::any_of(writes, [&](const Write& write) {
    return setup.rules.scopes[find_variable(setup.program(), write.variable)] == scope;
  });
}

VariableEdit::Changes VariableEdit::work_out(const Setup& setup, Scope scope, const vm::State& state) {
  Changes changes;
  for (const Write& write : writes) {
    const std::uint32_t global = find_variable(setup.program(), write.variable);
    if (setup.rules.scopes[global] != scope) continue;
    const vm::Value& before = state.variable(global, setup.script().defaults);
    const VariableSlot slot(setup, global, before);
    const vm::Operator op = operation == Operation::Add ? vm::Operator::Add : vm::Operator::Subtract;
    vm::Value after = operation == Operation::Set ? slot.set_to(write.value) : slot.changed_by(op, write.value);
    if (operation != Operation::Set) result = vm::to_host(setup.script(), after);
    if (!same(before, after)) changes.push_back({global, before, std::move(after)});
  }
  return changes;
}

void apply_changes(const Setup& setup, vm::State& state, const VariableEdit::Changes& changes) {
  for (const vm::Change& change : changes)
    insist([&] { state.variables.edit(change.cell, setup.script().defaults) = change.after; });
}

vm::Value value_for_variable(const Setup& setup, std::uint32_t global, const vm::Value& current, const Value& value) {
  return VariableSlot(setup, global, current).set_to(value);
}

}  // namespace troupe::detail
