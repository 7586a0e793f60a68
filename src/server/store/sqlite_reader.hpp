#pragma once

#include <filesystem>

#include <boost/asio/thread_pool.hpp>

#include "store/sqlite.hpp"
#include "store/store.hpp"

namespace troupe::server {

/// Reads on a connection and a thread of its own.
class SqliteReader : public virtual StoreReader {
public:
  enum class Sees : std::uint8_t { EachCommit, OneMoment };

  SqliteReader(const std::filesystem::path& path, Sees sees);

  Task<Totals> totals() override;
  Task<std::optional<Receipt>> receipt(std::string id) override;

  Task<std::vector<StoredStory>> stories() override;
  Task<std::optional<StoredVersion>> version(std::string story, VersionNumber number) override;
  Task<std::optional<VersionNumber>> version_with_digest(std::string story, std::string digest) override;
  Task<Page<StoredVersion>> versions(std::string story, VersionNumber after, std::int64_t limit) override;
  Task<std::optional<std::string>> places(std::string digest) override;
  Task<std::map<std::string, std::int64_t>> picks(std::string story) override;

  Task<std::optional<StoredWorld>> world(std::string name) override;
  Task<Page<StoredWorld>> worlds(std::string after, std::int64_t limit) override;
  Task<Page<StoredWorld>> worlds_of(std::string story, WorldNumber after, std::int64_t limit) override;
  Task<Page<StoredWorld>> unsettled_worlds(WorldNumber after, std::int64_t limit) override;
  Task<std::int64_t> worlds_behind(std::string story, VersionNumber version) override;
  Task<Entries> entries(WorldNumber world) override;

  Task<std::optional<FlowIdentity>> identity(std::string world, FlowNumber flow) override;
  Task<std::optional<StoredFlow>> flow(WorldNumber world, FlowNumber flow) override;
  Task<bool> is_unresumable(FlowNumber flow) override;
  Task<std::optional<FlowSummary>> flow_with_key(WorldNumber world, std::string key) override;
  Task<Page<FlowSummary>> summaries(WorldNumber world, FlowNumber after, std::int64_t limit) override;
  Task<Page<StoredFlow>> flows(WorldNumber world, FlowNumber after, std::int64_t limit) override;
  Task<Page<WaitingCall>> calls(FlowNumber after, std::int64_t limit) override;
  Task<Page<DueAlarm>> due(WallTime now, std::vector<WorldNumber> except, std::int64_t limit) override;

  Task<std::vector<StoredHandle>> handles(WorldNumber world, std::vector<Token> tokens) override;
  Task<Page<StoredHandle>> handles(WorldNumber world, std::int64_t after_id, std::int64_t limit) override;

  Task<Page<StoredTurn>> turns(FlowNumber flow, std::int64_t depth, std::int64_t after, std::int64_t limit) override;
  Task<HistoryPage> history(WorldNumber world, std::optional<std::int64_t> after) override;
  Task<std::optional<std::int64_t>> deletion_after(std::string world, std::int64_t position) override;

private:
  /// Calls `query(database)` on the reader's thread. All of its statements see one moment.
  template <class Query>
  Task<std::invoke_result_t<Query, Database&>> read(Query query);

  Database database_;
  asio::thread_pool thread_{1};
};

Totals read_totals(Database& database);

}  // namespace troupe::server
