#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "store/rows.hpp"

namespace troupe::server {

/// Names one lease among all that there have been. Later ones are higher.
using Epoch = std::int64_t;

/// What has changed of one flow. A new one has its identity, a save and a turn.
struct FlowWrite {
  std::optional<FlowIdentity> identity;
  std::optional<std::string> status;
  std::optional<FlowSave> save;
  std::optional<std::optional<FlowSave>> earlier;
  std::optional<std::optional<Alarm>> alarm;
  bool deleted = false;  ///< Its history is erased too.
};

/// Changes to one world, or with no world to the stories. They reach the disk together or not at all.
struct Changes {
  WorldNumber world = 0;
  Epoch epoch = 0;  ///< Of the lease that they are made under, if they need one.

  std::optional<StoredWorld> row;
  std::map<FlowNumber, FlowWrite> flows;
  std::vector<HistoryEvent> history;  ///< In order. A turn in it becomes its flow's latest.
  /// An empty one is deleted. Every alarm that names one of these becomes due, if not in this commit then soon after.
  std::map<std::string, std::optional<Saved>> entries;
  std::vector<StoredHandle> minted;
  std::map<Token, int> holders;  ///< The change in how many saves and entries hold each token.
  std::set<Token> released;      ///< These have left memory, so those that nothing holds are collected.
  bool all_released = false;
  bool deleted = false;  ///< The world is gone at once, and its rows are erased over the next commits.

  /// The story and the id of each choice that was picked.
  std::vector<std::pair<std::string, std::string>> picks;
  std::vector<Receipt> receipts;  ///< Each replaces any of the same id.

  std::optional<StoredStory> story;
  std::optional<StoredVersion> version;
  std::map<std::string, std::string> places;  ///< `all_places`, by `places_digest`.
};

}  // namespace troupe::server
