#pragma once

// Reading builds everything aside, and touches nothing that is running. Each function throws `BadSave` or
// `Limit`; or `UnknownName` or `InvalidArgument` for a recovery knot that will not do.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "save/parsed_save.hpp"
#include "save/writer.hpp"

namespace troupe::save {

struct LoadedFlow {
  FlowId id{};  ///< 0 if the save gave it none.
  std::string key;
  vm::FlowState state;
  bool stale = true;  ///< Another flow may have changed the world since its choices were offered.
};

struct CellValue {
  vm::Cell cell;
  vm::Value value;  ///< An int, for a counter.
};

struct Loaded {
  std::vector<CellValue> world;   ///< The World cells that the save gave.
  std::vector<LoadedFlow> flows;  ///< In the order of their ids.
  std::uint64_t spawned = 0;
  std::vector<vm::Token> tokens;     ///< In all of those, sorted.
  std::vector<SavedRecipe> recipes;  ///< At most one for each of the tokens, in the order to resolve them.
  LoadReport report;
};

/// Takes any save. One of a single flow becomes a world with that flow in it.
Loaded read_world(const Stage& stage, std::string_view save, const LoadOptions& options);
/// Gives exactly one flow, and nothing of a world's.
Loaded read_flow(const Stage& stage, std::string_view save, const LoadOptions& options);
Loaded read_entries(const Stage& stage, std::span<const std::string> entries, const LoadOptions& options);

/// As `read_world`, but what the world saved is homed by the stage's rules and what flows saved by `flow_rules`.
Loaded read_world(const Stage& stage, const vm::Rules& flow_rules, std::string_view save, const LoadOptions& options);

void store(const vm::Rules& rules, vm::State& state, const CellValue& loaded);

}  // namespace troupe::save
