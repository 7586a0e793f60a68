#pragma once

/// @file
/// For a host that keeps a world in a database, and writes only what changes. Everything here is plain data, and its
/// handles keep nothing alive.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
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
  /// Set if the step found a condition false, as one that makes an offer with an expiry does.
  /// The flow may leave memory until one of these happens.
  std::optional<Awaited> awaited;
  bool waking = false;      ///< The flow took the step by itself, and not for a request.
  std::uint64_t label = 0;  ///< That of the `Flow::labelled` through which the step was asked for, or else 0.
  /// With a save: the id of each of the turn's choices, as in `Story::source_map`.
  std::vector<std::string> choice_ids = {};
  /// With a save of a translated story, whose `turn` is always in the source language here: what `Story::reword` needs
  /// for each of its lines and then its choices. They hold variables' values, so keep them from players.
  std::vector<std::string> notes = {};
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

/// Whether the flows' saves in a journal say what their places are, which only another version of the story needs to
/// know. That is often half of a save, so a host that keeps each version of its story can leave it out.
enum class JournalPlaces : std::uint8_t {
  Include,
  Omit,  ///< Only a story with the same `places_digest` loads such a save, until `with_places` has completed it.
};

/// Stories that share it give each place the same id. The same source may get another from another release of Troupe.
std::string places_digest(const Story& story);

/// Completes a save whose places were left out, given the story that wrote it. Any other save comes back as it is.
std::string with_places(std::string save, const Story& story);

/// What every place of a story is. Store it with the story, for when its source no longer gives the same digest.
std::string all_places(const Story& story);

/// Completes such a save from `all_places` of the story that wrote it. The result is larger, and slower to load.
std::string with_places(std::string save, std::string_view all_places);

}  // namespace troupe
