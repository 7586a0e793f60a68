#pragma once

// All that the server asks of its storage. No call blocks the loop.

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <troupe/error.hpp>

#include "loop.hpp"
#include "store/changes.hpp"
#include "store/lease_store.hpp"

namespace troupe::server {

/// A read sees the commits that have synced. Each call throws `Io` if the storage fails.
///
/// A list comes in the order of what `after` is compared with.
class StoreReader {
public:
  enum class Sees : std::uint8_t { EachCommit, OneMoment };

  virtual ~StoreReader() = default;

  virtual Task<Totals> totals() = 0;
  virtual Task<std::optional<Receipt>> receipt(std::string id) = 0;

  virtual Task<std::vector<StoredStory>> stories() = 0;
  virtual Task<std::optional<StoredVersion>> version(std::string story, VersionNumber number) = 0;
  virtual Task<std::optional<VersionNumber>> version_with_digest(std::string story, std::string digest) = 0;
  virtual Task<Page<StoredVersion>> versions(std::string story, VersionNumber after, std::int64_t limit) = 0;
  virtual Task<std::optional<std::string>> places(std::string digest) = 0;
  /// How often each choice has been picked, by its id.
  virtual Task<std::map<std::string, std::int64_t>> picks(std::string story) = 0;

  virtual Task<std::optional<StoredWorld>> world(std::string name) = 0;
  virtual Task<Page<StoredWorld>> worlds(std::string after, std::int64_t limit) = 0;
  virtual Task<Page<StoredWorld>> worlds_of(std::string story, WorldNumber after, std::int64_t limit) = 0;
  /// Those that are to be judged again, or are converting.
  virtual Task<Page<StoredWorld>> unsettled_worlds(WorldNumber after, std::int64_t limit) = 0;
  /// How many of a story's worlds are on some other version.
  virtual Task<std::int64_t> worlds_behind(std::string story, VersionNumber version) = 0;
  virtual Task<Entries> entries(WorldNumber world) = 0;

  /// Nothing unless a world of that name has the flow.
  virtual Task<std::optional<FlowIdentity>> identity(std::string world, FlowNumber flow) = 0;
  virtual Task<std::optional<StoredFlow>> flow(WorldNumber world, FlowNumber flow) = 0;
  virtual Task<bool> is_unresumable(FlowNumber flow) = 0;
  virtual Task<std::optional<FlowSummary>> flow_with_key(WorldNumber world, std::string key) = 0;
  virtual Task<Page<FlowSummary>> summaries(WorldNumber world, FlowNumber after, std::int64_t limit) = 0;
  virtual Task<Page<StoredFlow>> flows(WorldNumber world, FlowNumber after, std::int64_t limit) = 0;
  virtual Task<Page<WaitingCall>> calls(FlowNumber after, std::int64_t limit) = 0;
  /// The longest due first, but for those of worlds that another node has.
  virtual Task<Page<DueAlarm>> due(WallTime now, std::vector<WorldNumber> except, std::int64_t limit) = 0;

  /// Those of the tokens that are alive.
  virtual Task<std::vector<StoredHandle>> living_handles(WorldNumber world, std::vector<Token> tokens) = 0;
  virtual Task<Page<StoredHandle>> handles(WorldNumber world, std::int64_t after_id, std::int64_t limit) = 0;

  /// Those that are kept of a flow's last `depth` turns.
  virtual Task<Page<StoredTurn>> turns(FlowNumber flow, std::int64_t depth, std::int64_t after, std::int64_t limit) = 0;
  /// Of one world, or with 0 of the whole server. With no `after`, it only gives the position that it has reached.
  virtual Task<HistoryPage> history(WorldNumber world, std::optional<std::int64_t> after) = 0;
  /// The last position after that one at which a world of this name was deleted, if there is one.
  virtual Task<std::optional<std::int64_t>> deletion_after(std::string world, std::int64_t position) = 0;
};

/// How long the past is kept.
struct Retention {
  WallTime history = 0;
  WallTime receipts = 0;
  std::int64_t transcript_turns = 1;  ///< So many of each flow's last turns outlast the history.
};

struct Committed {
  Totals totals;
  bool erasing = false;          ///< Something that was deleted still has rows.
  bool upkeep = false;           ///< There is erasing or other upkeep left for further commits, which may be empty.
  std::set<Epoch> refused = {};  ///< These were no longer current, so the changes that had them were left out.
};

/// The answer to a commit was lost, and the database could not be asked what became of it.
class OutcomeUnknown : public Error {
  using Error::Error;
};

class Store : public virtual StoreReader {
public:
  /// Migrates a database of an earlier version. Refuses a file that another server has open, or that it cannot read.
  static std::unique_ptr<Store> open_sqlite(const std::filesystem::path& path, const Retention& retention);
  /// Makes the schema if there is none. Nothing else works until the server has joined, through `leases`.
  static std::unique_ptr<Store> open_postgres(std::string url, const Retention& retention);

  /// For messages. It has no password in it.
  [[nodiscard]] virtual std::string name() const = 0;
  /// Null unless other servers may share the store.
  virtual LeaseStore* leases() = 0;

  /// Makes the changes in order, does a few milliseconds of upkeep, and ends once all that is synced. If it throws
  /// anything but `OutcomeUnknown`, none of it will ever be read. Only one may be under way, with no world in it twice.
  virtual Task<Committed> commit(std::vector<const Changes*> batch) = 0;
  /// Writes something of no meaning, to learn whether writing works.
  virtual Task<> probe() = 0;

  virtual Task<FlowNumber> new_flow_number() = 0;
  virtual Task<WorldNumber> new_world_number() = 0;

  /// All of its reads see one moment.
  virtual std::unique_ptr<StoreReader> snapshot() = 0;
};

}  // namespace troupe::server
