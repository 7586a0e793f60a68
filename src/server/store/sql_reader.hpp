#pragma once

#include <cstddef>
#include <functional>

#include "store/sql.hpp"
#include "store/store.hpp"

namespace troupe::server {

/// The reads that SQLite and PostgreSQL have the same statement for. Each database's reader adds the rest.
class SqlReader : public virtual StoreReader {
public:
  Task<std::optional<Receipt>> receipt(std::string id) final;

  Task<std::vector<StoredStory>> stories() final;
  Task<std::optional<StoredVersion>> version(std::string story, VersionNumber number) final;
  Task<std::optional<VersionNumber>> version_with_digest(std::string story, std::string digest) final;
  Task<Page<StoredVersion>> versions(std::string story, VersionNumber after, std::int64_t limit) final;
  Task<std::optional<std::string>> places(std::string digest) final;
  Task<std::map<std::string, std::int64_t>> picks(std::string story) final;

  Task<std::optional<StoredWorld>> world(std::string name) final;
  Task<Page<StoredWorld>> worlds(std::string after, std::int64_t limit) final;
  Task<Page<StoredWorld>> worlds_of(std::string story, WorldNumber after, std::int64_t limit) final;
  Task<Page<StoredWorld>> unsettled_worlds(WorldNumber after, std::int64_t limit) final;
  Task<std::int64_t> worlds_behind(std::string story, VersionNumber version) final;
  Task<Entries> entries(WorldNumber world) final;

  Task<std::optional<FlowIdentity>> identity(std::string world, FlowNumber flow) final;
  Task<std::optional<StoredFlow>> flow(WorldNumber world, FlowNumber flow) final;
  Task<bool> is_unresumable(FlowNumber flow) final;
  Task<std::optional<FlowSummary>> flow_with_key(WorldNumber world, std::string key) final;
  Task<Page<FlowSummary>> summaries(WorldNumber world, FlowNumber after, std::int64_t limit) final;
  Task<Page<StoredFlow>> flows(WorldNumber world, FlowNumber after, std::int64_t limit) final;
  Task<Page<WaitingCall>> calls(FlowNumber after, std::int64_t limit) final;
  Task<Page<StoredHandle>> handles(WorldNumber world, std::int64_t after_id, std::int64_t limit) final;

protected:
  using Job = std::function<void(Sql&)>;

  /// Calls it on another thread.
  virtual Task<> run(Job job) = 0;

  template <class T>
  Task<T> read(std::function<T(Sql&)> query) {
    T result{};
    Job job = [&](Sql& sql) { result = query(sql); };
    co_await run(std::move(job));
    co_return result;
  }
};

/// A page ends with the row that takes it past this many bytes. A stream whose client does not read holds one page.
inline constexpr std::int64_t page_bytes = 64 << 10;
/// The same for rows that go to no stream.
inline constexpr std::int64_t long_page_bytes = 1 << 20;
inline constexpr std::int64_t history_rows = 1000;

/// The query must give one row more than the page takes, if there is one.
template <class Read, class T = std::invoke_result_t<Read, Rows&>>
Page<T> page_of(const std::unique_ptr<Rows>& rows, std::int64_t limit, Read read, std::size_t bytes = long_page_bytes) {
  Page<T> page;
  while ((page.more = rows->next()) && std::ssize(page.items) < limit && rows->bytes_read() < bytes)
    page.items.push_back(read(*rows));
  return page;
}

// Each of these reads the columns that its comment names.

/// `turn, request, body`
StoredTurn turn_in(Rows& row);
/// `kind, id, recipe, announced`
StoredHandle handle_in(Rows& row);
/// `world, name, flow`
DueAlarm alarm_in(Rows& row);
/// `worlds, flows, handles`
Totals totals_in(Rows& row);

/// The columns and tables of a query for `add_history`. What has been deleted, and not yet erased, has no event.
#define TROUPE_HISTORY                                                                                              \
  "position, name, CASE WHEN (world = 0 OR name IS NOT NULL) AND (flow = 0 OR (SELECT 1 FROM flows WHERE flows.id " \
  "= flow) = 1) THEN event ELSE '' END, body FROM history LEFT JOIN worlds ON id = world "

/// Where a reader must go on from, if it is at a position that the history no longer follows on from. `last` is the
/// last position that was given out, and `reached` the one that a new reader would start at.
std::optional<std::int64_t> gap_after(Sql& sql, WorldNumber world, std::int64_t after, std::int64_t last,
                                      std::int64_t reached);
/// Fills a page whose `through` is where the rows end.
void add_history(HistoryPage& page, const std::unique_ptr<Rows>& rows);

}  // namespace troupe::server
