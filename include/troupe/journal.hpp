#pragma once

// For a host that keeps a world in a database, and writes only what changes. Everything here is plain data,
// and its handles keep nothing alive.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <troupe/kind.hpp>
#include <troupe/save.hpp>

namespace troupe {

/// What could make a sleeping flow's condition true, apart from a change to a resource that it read.
struct Awaited {
  std::vector<std::string> entries;  ///< By their names in `WorldEntries`.
  std::optional<Time> time;
};

/// A flow, as one step or one write by the host left it.
struct FlowChange {
  std::string key;
  /// Its latest turn, whose id is new if the step made one. Only then does it have cues.
  Turn turn;
  /// As `Flow::save_flow_state` with `Recipes::Omit`. Empty if the step only found that the flow must sleep on.
  std::optional<Save> save;
  /// Set if the step found a condition false. The flow may leave memory until one of these happens.
  std::optional<Awaited> awaited;
  bool waking = false;  ///< The flow took the step by itself, and not for a request.
};

/// One thing that happened in a world, to be stored whole or not at all.
struct JournalRecord {
  /// The world's commit that a step or write made, or else the one that it saw. Commits count upwards.
  std::uint64_t commit = 0;
  std::optional<FlowChange> flow;
  std::map<std::string, Save> entries;  ///< Those that the commit changed, as `World::save_entries` gives them.
  std::vector<Recipe>
      recipes;  ///< Of resources minted, rebuilt by `Flow::load_flow_state`, or open to a binding's change.
  std::vector<Handle> dropped;  ///< Tokens whose resources were collected or removed.
};

/// Gets a world's records, one at a time, on any of the runtime's threads, or on the one that plays a direct world.
/// It must be quick and must not block.
///
/// A record comes after those of its flow's earlier steps, of every commit that it saw, and of the minting of
/// its tokens. A token is dropped after the records that let go of it. So the records up to any point are one
/// consistent moment. Spawning, despawning and loading make no record of a flow or an entry.
using Journal = std::function<void(JournalRecord)>;

}  // namespace troupe
