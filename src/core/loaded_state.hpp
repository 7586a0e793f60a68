#pragma once

// Putting what a load has read into a world.

#include <memory>
#include <vector>

#include "core/roots.hpp"
#include "core/setup.hpp"
#include "save/reader.hpp"

namespace troupe::detail {

inline save::Stage stage_of(const Setup& setup) { return {StoryAccess::data(setup.story).identities(), setup.rules}; }

/// Has a world carry something else, and gives what that does to its roots.
RootChange replace_carried(vm::WorldState& world, std::shared_ptr<const vm::Carried> carried);

/// The state that a load gives a world, made aside.
struct WorldSwap {
  /// Every World cell counts as written by a flow, in one commit.
  WorldSwap(const vm::Rules& rules, const vm::WorldState& before, const save::Loaded& loaded);

  vm::WorldState world;
  std::vector<vm::Change> changes;  ///< From a version of defaults to the new state.
  RootChange roots;
};

/// A cell's value in a scope's state. A counter's is an int.
vm::Value cell_value(const vm::Rules& rules, const vm::State& state, vm::Cell cell);

}  // namespace troupe::detail
