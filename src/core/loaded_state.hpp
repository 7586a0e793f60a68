#pragma once

// Putting what a load has read into a world and its flows. Direct worlds and actors share this.

#include <span>
#include <vector>

#include "core/roots.hpp"
#include "core/setup.hpp"
#include "save/reader.hpp"

namespace troupe::detail {

inline save::Stage stage_of(const Setup& setup) { return {setup.story.data().identities(), setup.rules}; }

/// A world's state, replaced by a load.
struct WorldSwap {
  /// Every World cell counts as written by a flow, in one commit.
  WorldSwap(const vm::Rules& rules, vm::WorldState& world, std::span<const save::CellValue> loaded);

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
