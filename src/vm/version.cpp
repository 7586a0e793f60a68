#include "vm/version.hpp"

#include <vector>

#include <boost/container/small_vector.hpp>

namespace troupe::vm {
namespace {

/// Makes the node if there is none, and copies it if another version has it too.
template <class Kind>
Kind& unshared(auto& node) {
  if (!node) {
    node = new Kind();
  } else if (node->use_count() > 1) {
    node = new Kind(static_cast<const Kind&>(*node));
  }
  return static_cast<Kind&>(*node);
}

}  // namespace

Version::Version(std::uint32_t cells) : cells_(cells) {
  while ((std::uint64_t{fan} << shift_) < cells) shift_ += bits;
}

Version::Entry& Version::own_entry(Cell cell) {
  NodePtr* node = &root_;
  for (std::uint32_t shift = shift_; shift > 0; shift -= bits)
    node = &unshared<Branch>(*node).children[(cell >> shift) % fan];
  return unshared<Leaf>(*node).entries[cell % fan];
}

void Version::catch_up(const WorldState& world, std::span<const Change> changes) {
  // All the allocating comes first, and changes nothing that can be read.
  boost::container::small_vector<Entry*, 32> entries;
  entries.reserve(changes.size());
  for (const Change& change : changes) entries.push_back(&own_entry(change.cell));
  for (std::size_t index = 0; index < changes.size(); ++index)
    *entries[index] = {changes[index].after, world.stamp(changes[index].cell), 1};
  sequence = world.sequence;
  last_flow_write = world.last_flow_write;
  carried = world.state.carried;
}

Version Version::of(const WorldState& world, const Rules& rules) {
  std::vector<Change> stored;
  world.state.variables.for_each([&](Cell cell, const Value& value) {
    if (cell < rules.globals) stored.push_back({cell, {}, value});
  });
  world.state.counters.for_each([&](std::uint32_t counter, std::int32_t count) {
    if (count != 0) stored.push_back({rules.counter_cell(counter), {}, Value::integer(count)});
  });
  Version version(static_cast<std::uint32_t>(rules.scopes.size()));
  version.catch_up(world, stored);
  return version;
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
