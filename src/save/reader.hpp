#pragma once

// Reading builds everything aside, and changes nothing that is running. Each function throws `BadSave` or
// `Limit`; or `UnknownName` or `InvalidArgument` for a recovery knot that will not do.

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <troupe/saved_cue.hpp>

#include "save/cells.hpp"
#include "save/parsed_save.hpp"
#include "save/writer.hpp"
#include "vm/version.hpp"

namespace troupe::vm {
class Machine;
}

namespace troupe::save {

struct LoadedFlow {
  FlowId id{};  ///< 0 if the save gave it none.
  std::string key;
  vm::FlowState state;
  bool stale = true;  ///< Another flow may have changed the world since its choices were offered.
};

struct Loaded {
  std::vector<CellValue> world;                ///< The World cells that the save gave.
  std::shared_ptr<const vm::Carried> carried;  ///< By the world.
  std::vector<LoadedFlow> flows;               ///< In the order of their ids.
  std::vector<SavedCue> cues;
  std::uint64_t spawned = 0;
  std::vector<vm::Token> tokens;     ///< In all of those, sorted.
  std::vector<SavedRecipe> recipes;  ///< At most one for each of the tokens, in the order to resolve them.
  LoadReport report;
};

/// The running world, for gathering an offer again after an edit. Either member may be empty.
struct Live {
  /// Answers the pure binding or query that a machine has stopped at, for a flow; or returns false if it cannot.
  std::function<bool(vm::Machine&, const LoadedFlow&)> ask_host;
  /// Its state, for a flow that is loaded into it.
  std::function<std::shared_ptr<const vm::Version>()> world;
};

/// Refuses a flow's save.
Loaded read_world(const Stage& stage, std::string_view save, const LoadOptions& options, const Live& live);
/// Gives exactly one flow, and nothing of a world's. Refuses a world's save.
Loaded read_flow(const Stage& stage, std::string_view save, const LoadOptions& options, const Live& live);
/// What the world is `carrying` is read along with the entries, unless one of them says what it carries.
Loaded read_entries(const Stage& stage, std::span<const std::string> entries, const LoadOptions& options,
                    const std::shared_ptr<const vm::Carried>& carrying);

/// Takes any save. What a world saved is homed by the stage's rules, and what flows saved by `flow_rules`.
Loaded read_any(const Stage& stage, const vm::Rules& flow_rules, std::string_view save, const LoadOptions& options);

void store(const vm::Rules& rules, vm::State& state, const CellValue& loaded);

}  // namespace troupe::save
