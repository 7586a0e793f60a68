#pragma once

// What the store holds, as plain data.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "wall_time.hpp"

namespace troupe::server {

/// Names a flow among all worlds, and is never used again.
using FlowNumber = std::int64_t;
/// Names a world for as long as it exists. A later world of the same name has another.
using WorldNumber = std::int64_t;
/// Counts the versions of one story from 1.
using VersionNumber = std::int64_t;
/// The version of what was imported, or was stored before the database held stories.
inline constexpr VersionNumber unknown_version = 0;

/// The story that `troupe serve` is given as a file.
inline constexpr std::string_view default_story = "default";

/// The digest of a story file that the server has stopped being given, and the story's `earlier` and `active` then.
using FileActivations = std::pair<std::string, std::vector<VersionNumber>>;

struct StoredStory {
  std::string name;
  VersionNumber active = unknown_version;
  VersionNumber latest = unknown_version;
  std::vector<VersionNumber> earlier;  ///< Those that were active before, which rollbacks take from the back.
  std::int64_t activation = 0;         ///< Counts the changes to `active`.
  bool forced = false;                 ///< This activation moves a world whatever that loses.
  std::int64_t settled = 0;            ///< The last activation for which every world has been judged.
  std::string file_digest;             ///< Of the server's story file, when that was last read.
  /// Oldest first. An activation that was asked for empties it, so that no start undoes one.
  std::vector<FileActivations> earlier_files;
};

struct StoredVersion {
  std::string story;
  VersionNumber number = 0;
  std::string digest;
  WallTime created = 0;
  std::string bundle;  ///< As JSON. A list of versions leaves it out.
};

/// Why a world stays on an older version.
struct Obstacle {
  FlowNumber flow = 0;  ///< 0 for the state that its flows share.
  std::string reason;
};

struct StoredWorld {
  WorldNumber number = 0;
  std::string name;
  std::string story;
  VersionNumber version = unknown_version;
  std::string places;       ///< The `places_digest` of the story that named its entries.
  bool open = false;        ///< Strangers may start flows in it.
  std::int64_t judged = 0;  ///< The last activation that moved it or held it back.
  std::optional<Obstacle> obstacle;
  bool judge_again = false;  ///< Its obstacle has changed.
  bool converting = false;   ///< Some of its flows may still be stored as another version wrote them.
};

/// A handle's kind and id.
using Token = std::pair<std::string, std::int64_t>;

/// A flow's save or a world's entry, with the tokens that it holds.
struct Saved {
  std::string json;
  std::vector<Token> tokens;
};

/// By name. One that is missing has the default of the world's version.
using Entries = std::map<std::string, Saved>;

/// What wrote a flow's save.
struct Author {
  VersionNumber version = unknown_version;
  std::string places;  ///< The `places_digest` that the save depends on; empty if it has its own places.

  bool operator==(const Author&) const = default;
};

struct FlowSave {
  Author author;
  Saved saved;
};

struct StoredTurn {
  std::int64_t number = 0;
  std::string request;  ///< What asked for it, so that a retry can be told from a conflict.
  std::string body;     ///< As the admin gets it.
};

/// The most bytes in a flow's key or a kind's name. An index on PostgreSQL would fail the commit of a far longer one.
inline constexpr std::size_t longest_key = 256;

struct FlowIdentity {
  std::string key;
  std::string digests;        ///< Of its tokens.
  std::string language = {};  ///< The tag that its player asked for, which a version may or may not have.
};

/// A flow's status is that of its latest turn, or else this.
inline constexpr std::string_view unresumable_status = "unresumable";

struct FlowSummary {
  FlowNumber number = 0;
  std::string key;
  std::string status;
  std::int64_t turn = 0;
  Author author;
};

struct StoredFlow {
  FlowNumber number = 0;
  FlowIdentity identity;
  std::string status;
  StoredTurn turn;
  FlowSave save;
  /// What a forced move replaced, kept for a rollback until the flow plays on.
  std::optional<FlowSave> earlier;
  bool has_alarm = false;
};

struct WaitingCall {
  std::string world;
  FlowNumber flow = 0;
  std::string key;
  StoredTurn turn;
};

/// When a flow's condition must be checked again: at a time, or when one of its world's entries changes.
struct Alarm {
  WallTime time = never;
  std::vector<std::string> entries = {};
};

struct DueAlarm {
  WorldNumber world = 0;
  std::string world_name;
  FlowNumber flow = 0;
};

struct StoredHandle {
  Token token;
  std::string recipe;
  bool announced = false;  ///< Its collection goes into the history.
};

/// Something that streams tell of.
struct HistoryEvent {
  std::string name;
  std::string body;
  FlowNumber flow = 0;  ///< These three are for a turn.
  std::int64_t turn = 0;
  std::string request = {};
};

struct HistoryPage {
  struct Item {
    std::int64_t position = 0;
    std::string world;  ///< Empty for an event of the whole server.
    std::string name;
    std::string body;
  };

  /// Set if some of what follows the position asked for is gone. The items then follow this one.
  std::optional<std::int64_t> gap;
  std::vector<Item> items;
  std::int64_t through = 0;  ///< The position to go on from.
  bool more = false;
};

/// The answer to a request that had an `Idempotency-Key`.
struct Receipt {
  std::string id;           ///< A digest of the key and the sender's token.
  std::string fingerprint;  ///< A digest of the request.
  std::string salt = {};    ///< Set if the answer had a token, which is worked out again from this.
  unsigned status = 200;
  std::string body = {};
  FlowNumber flow = 0;  ///< If it shows a flow's data, it is erased with that flow.
};

struct Totals {
  std::int64_t worlds = 0;
  std::int64_t flows = 0;
  std::int64_t handles = 0;
};

/// Some of a list. The store may stop short of the number asked for, to bound its bytes.
template <class T>
struct Page {
  std::vector<T> items;
  bool more = false;
};

}  // namespace troupe::server
