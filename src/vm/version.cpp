#include "vm/version.hpp"

#include <algorithm>

namespace troupe::vm {

Version::Version(std::uint32_t cells) : cells_(cells) {
  while ((std::uint64_t{fan} << shift_) < cells) shift_ += bits;
}

Version Version::after(const WorldState& world, std::span<const Change> changes) const {
  Version next(cells_);
  next.root_ = changes.empty() ? root_ : edited(root_, shift_, world, changes);
  next.sequence = world.sequence;
  next.last_flow_write = world.last_flow_write;
  next.carried = world.state.carried;
  return next;
}

Version Version::of(const WorldState& world, const Rules& rules) {
  std::vector<Change> stored;
  world.state.variables.for_each([&](Cell cell, const Value& value) {
    if (cell < rules.globals) stored.push_back({cell, {}, value});
  });
  world.state.counters.for_each([&](std::uint32_t counter, std::int32_t count) {
    if (count != 0) stored.push_back({rules.counter_cell(counter), {}, Value::integer(count)});
  });
  return Version(static_cast<std::uint32_t>(rules.scopes.size())).after(world, stored);
}

// Changes to neighbouring cells come together, so each run of them copies its path once.
Version::Node Version::edited(const Node& node, std::uint32_t shift, const WorldState& world,
                              std::span<const Change> changes) {
  if (shift == 0) {
    auto leaf = node ? std::make_shared<Leaf>(*static_cast<const Leaf*>(node.get())) : std::make_shared<Leaf>();
    for (const Change& change : changes) (*leaf)[change.cell % fan] = {change.after, world.stamp(change.cell), 1};
    return leaf;
  }
  auto branch = node ? std::make_shared<Branch>(*static_cast<const Branch*>(node.get())) : std::make_shared<Branch>();
  while (!changes.empty()) {
    const std::uint32_t prefix = changes.front().cell >> shift;
    const auto run = static_cast<std::size_t>(
        std::ranges::find_if(changes, [&](const Change& change) { return change.cell >> shift != prefix; }) -
        changes.begin());
    Node& child = (*branch)[prefix % fan];
    child = edited(child, shift - bits, world, changes.first(run));
    changes = changes.subspan(run);
  }
  return branch;
}

bool Version::agrees(const Version& other, Cell cell) const {
  const Entry* mine = find(cell);
  const Entry* theirs = other.find(cell);
  if (mine == nullptr || theirs == nullptr) return mine == theirs;
  return mine->stamp == theirs->stamp && mine->value.identical(theirs->value);
}

State Version::to_state(std::span<const Value> defaults) const {
  State state{.carried = carried};
  const auto globals = static_cast<Cell>(defaults.size());
  for (Cell cell = 0; cell < cells_; ++cell) {
    const Entry* entry = find(cell);
    if (entry == nullptr) continue;
    if (cell < globals) {
      state.variables.edit(cell, defaults) = entry->value;
    } else {
      state.counters.edit(cell - globals, {}) = entry->value.as_int();
    }
  }
  return state;
}

}  // namespace troupe::vm
