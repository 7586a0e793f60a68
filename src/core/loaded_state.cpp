#include "core/loaded_state.hpp"

namespace troupe::detail {
namespace {

vm::Change carried_change(const vm::WorldState& world, const std::shared_ptr<const vm::Carried>& carried) {
  return {story::none, world.state.carried ? world.state.carried->handles : vm::Value(),
          carried ? carried->handles : vm::Value()};
}

}  // namespace

RootChange replace_carried(vm::WorldState& world, std::shared_ptr<const vm::Carried> carried) {
  const vm::Change change = carried_change(world, carried);
  RootChange roots = RootChange::of({&change, 1});
  world.state.carried = std::move(carried);
  return roots;
}

vm::Value cell_value(const vm::Rules& rules, const vm::State& state, vm::Cell cell) {
  return cell < rules.globals ? state.variable(cell, rules.script.defaults)
                              : vm::Value::integer(state.counter(cell - rules.globals));
}

WorldSwap::WorldSwap(const vm::Rules& rules, const vm::WorldState& before, const save::Loaded& loaded) {
  std::vector<vm::Change> exchanged{carried_change(before, loaded.carried)};
  before.state.variables.for_each([&](vm::Cell cell, const vm::Value& old) { exchanged.push_back({cell, old, {}}); });
  world = {.state = {.carried = loaded.carried}, .sequence = before.sequence};
  for (const save::CellValue& cell : loaded.world) store(rules, world.state, cell);
  for (vm::Cell cell = 0; cell < rules.scopes.size(); ++cell) {
    if (rules.scopes[cell] == Scope::World) changes.push_back({cell, {}, cell_value(rules, world.state, cell)});
  }
  world.commit(changes, true);
  exchanged.insert(exchanged.end(), changes.begin(), changes.end());
  roots = RootChange::of(exchanged);
}

}  // namespace troupe::detail
