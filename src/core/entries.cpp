#include "core/entries.hpp"

#include <utility>

#include "core/loaded_state.hpp"

namespace troupe::detail {
namespace {

/// What an `EntryMark` stands for.
struct EntriesTaken {
  std::shared_ptr<const Setup> setup;
  std::shared_ptr<const vm::Version> version;
  FlowId last_flow;
};

}  // namespace

WorldEntries entries_since(const EntryMark& since, std::shared_ptr<const Setup> setup,
                           std::shared_ptr<const vm::Version> version, FlowId last_flow) {
  const auto now = std::make_shared<EntriesTaken>(EntriesTaken{std::move(setup), std::move(version), last_flow});
  const auto* then = static_cast<const EntriesTaken*>(since.moment.get());
  if (then != nullptr && then->setup != now->setup) then = nullptr;
  const save::Stage stage = stage_of(*now->setup);
  WorldEntries changed{.mark = {now}};
  if (then == nullptr || then->last_flow != now->last_flow)
    changed.entries.insert(save::write_spawned_entry(stage.identities, static_cast<std::uint64_t>(now->last_flow)));
  if (then != nullptr && then->version == now->version) return changed;
  if (now->version->carried != (then != nullptr ? then->version->carried : nullptr))
    changed.entries.insert(save::write_carried_entry(stage, now->version->carried));

  const vm::Rules& rules = stage.rules;
  for (vm::Cell cell = 0; cell < rules.scopes.size(); ++cell) {
    if (rules.scopes[cell] != Scope::World || (then != nullptr && now->version->agrees(*then->version, cell))) continue;
    const vm::Version::Entry* entry = now->version->find(cell);
    const vm::Value value = entry != nullptr ? entry->value : cell_value(rules, {}, cell);
    const bool uncounted = cell >= rules.counter_cell(story::FixedCounters) && value.as_int() == 0;
    if (then != nullptr || !uncounted) changed.entries.insert(save::write_entry(stage, cell, value));
  }
  return changed;
}

}  // namespace troupe::detail
