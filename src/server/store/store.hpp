#pragma once

// All that the server asks of its storage.

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "wall_time.hpp"

namespace troupe::server {

/// Names a flow among all worlds, and is never used again.
using FlowNumber = std::int64_t;

/// A handle's kind and id.
using Token = std::pair<std::string, std::int64_t>;

template <class T>
using InWorld = std::pair<std::string, T>;

/// A flow's save or a world's entry, with the tokens that it holds.
struct Saved {
  std::string json;
  std::vector<Token> tokens;
};

struct StoredTurn {
  std::int64_t number = 0;
  std::string request;  ///< What asked for it, so that a retry can be told from a conflict.
  std::string body;     ///< As clients get it.
};

struct FlowIdentity {
  std::string world;
  std::string key;
  std::string digests;  ///< Of its tokens.
};

struct FlowState {
  std::string status;
  StoredTurn turn;
  Saved save;
};

struct FlowSummary {
  FlowNumber flow = 0;
  std::string key;
  std::string status;
  std::int64_t turn = 0;
};

/// When a sleeping flow must be checked again: at a time, or when one of its world's entries changes.
struct Alarm {
  std::string world;
  WallTime time = never;
  std::vector<std::string> entries = {};
};

struct StoredHandle {
  Token token;
  std::string recipe;
  bool announced = false;  ///< Its collection goes into the history.
};

/// Something that happened in a world: a turn, or with no flow the collection of a handle.
struct Happening {
  std::int64_t position = 0;
  FlowNumber flow = 0;
  std::string body;
};

/// Changes that reach the disk together or not at all. They apply in the order of these members.
struct Batch {
  struct FlowWrite {
    std::string world;
    std::string status;
    Saved save;
    std::vector<StoredTurn> turns;  ///< Those that are new, if any.
  };

  std::set<std::string> new_worlds;
  std::map<FlowNumber, FlowIdentity> identities;
  std::map<FlowNumber, FlowWrite> flows;
  std::map<FlowNumber, std::optional<Alarm>> alarms;  ///< Each replaces the flow's last. Every sleeper has one.
  std::map<FlowNumber, std::string> deleted_flows;    ///< Each with its world.
  /// An empty one is deleted. Every alarm that names one of these becomes due.
  std::map<InWorld<std::string>, std::optional<Saved>> entries;
  std::vector<InWorld<StoredHandle>> minted;
  std::map<InWorld<Token>, int> holders;  ///< The change in how many saves and entries hold each token.
  std::set<InWorld<Token>> released;      ///< These have left memory, so those that nothing holds are collected.
  std::set<std::string> unloaded_worlds;  ///< The same, for all of a world's tokens.
  std::set<std::string> deleted_worlds;
  std::string edition;         ///< Names the story being served. When that changes, every alarm becomes due.
  WallTime forget_before = 0;  ///< Older history may go.
};

struct Totals {
  std::int64_t worlds = 0;
  std::int64_t flows = 0;
  std::int64_t handles = 0;
  FlowNumber last_flow = 0;
};

/// One thread commits while another reads. A read sees the batches whose commit has synced.
/// Each function throws `Io` if the storage fails.
class Store {
public:
  /// Refuses a file that another server has open, or that is not a database of this version.
  static std::unique_ptr<Store> open_sqlite(const std::filesystem::path& path);
  virtual ~Store() = default;

  /// Returns once the batch is synced.
  virtual void commit(const Batch& batch) = 0;

  virtual Totals totals() = 0;
  virtual std::vector<std::string> worlds(const std::string& after, std::int64_t limit) = 0;
  virtual bool has_world(const std::string& world) = 0;
  virtual std::map<std::string, Saved> entries(const std::string& world) = 0;

  virtual std::optional<FlowIdentity> identity(FlowNumber flow) = 0;
  virtual std::optional<FlowState> state(FlowNumber flow) = 0;
  virtual std::optional<FlowNumber> flow_with_key(const std::string& world, const std::string& key) = 0;
  virtual std::vector<FlowSummary> flows(const std::string& world, FlowNumber after, std::int64_t limit) = 0;
  /// The flows whose alarms are due, the longest due first.
  virtual std::vector<InWorld<FlowNumber>> due(WallTime now, std::int64_t limit) = 0;

  virtual std::optional<StoredHandle> handle(const std::string& world, const Token& token) = 0;
  virtual std::vector<StoredHandle> handles(const std::string& world, std::int64_t after_id, std::int64_t limit) = 0;

  /// As many of a flow's turns after that one as are kept, or the last `limit` of them, oldest first.
  virtual std::vector<StoredTurn> turns(FlowNumber flow, std::int64_t after, std::int64_t limit) = 0;
  /// The first and the last position that the history has, among all worlds.
  virtual std::pair<std::int64_t, std::int64_t> history_span() = 0;
  virtual std::vector<Happening> history(const std::string& world, std::int64_t after, std::int64_t limit) = 0;
};

}  // namespace troupe::server
