#pragma once

// Putting what a load has read into a world and its flows. Direct worlds and actors share this.

#include <memory>
#include <vector>

#include "api/flow_record.hpp"
#include "api/roots.hpp"
#include "api/setup.hpp"
#include "save/reader.hpp"

namespace troupe::detail {

inline save::Stage stage_of(const Setup& setup) { return {setup.story.data().identities(), setup.rules}; }

/// Lets a load ask the pure bindings and queries that need no registry, as it gathers offers again. `flow` is the one
/// that is loading, or null where flows keep their saved ids. The arguments must outlive the result.
save::Live live_bindings(const Setup& setup, Time now, const FlowRecord* flow = nullptr);

/// Has a world carry something else, and gives what that does to its roots.
RootChange replace_carried(vm::WorldState& world, std::shared_ptr<const vm::Carried> carried);

/// A world's state, replaced by a load.
struct WorldSwap {
  /// Every World cell counts as written by a flow, in one commit.
  WorldSwap(const vm::Rules& rules, vm::WorldState& world, const save::Loaded& loaded);

  std::vector<vm::Change> changes;  ///< From a version of defaults to the new state.
  RootChange roots;
};

/// Takes a loaded flow's state for a world that is at `sequence`. Stale choices are checked again when picked.
inline vm::FlowState settled(save::LoadedFlow& flow, std::uint64_t sequence) {
  flow.state.offered_at = flow.stale ? 0 : sequence;
  return std::move(flow.state);
}

/// A cell's value in a scope's state. A counter's is an int.
vm::Value cell_value(const vm::Rules& rules, const vm::State& state, vm::Cell cell);

}  // namespace troupe::detail
