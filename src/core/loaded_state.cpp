#include "core/loaded_state.hpp"

namespace troupe::detail {

vm::Value cell_value(const vm::Rules& rules, const vm::State& state, vm::Cell cell) {
  return cell < rules.globals ? state.variable(cell, rules.script.defaults)
                              : vm::Value::integer(state.counter(cell - rules.globals));
}

WorldSwap::WorldSwap(const vm::Rules& rules, vm::WorldState& world, std::span<const save::CellValue> loaded) {
  std::vector<vm::Change> exchanged;
  world.state.variables.for_each([&](vm::Cell cell, const vm::Value& old) { exchanged.push_back({cell, old, {}}); });
  world = {.sequence = world.sequence};
  for (const save::CellValue& cell : loaded) store(rules, world.state, cell);
  for (vm::Cell cell = 0; cell < rules.scopes.size(); ++cell) {
    if (rules.scopes[cell] == Scope::World) changes.push_back({cell, {}, cell_value(rules, world.state, cell)});
  }
  world.commit(changes, true);
  exchanged.insert(exchanged.end(), changes.begin(), changes.end());
  roots = RootChange::of(exchanged);
}

}  // namespace troupe::detail
