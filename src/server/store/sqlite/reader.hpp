#pragma once

#include <filesystem>

#include <boost/asio/thread_pool.hpp>

#include "store/sql_reader.hpp"
#include "store/sqlite/database.hpp"

namespace troupe::server {

/// Reads on a connection and a thread of its own. All the statements of one read see one moment.
class SqliteReader : public SqlReader {
public:
  SqliteReader(const std::filesystem::path& path, Sees sees);

  Task<Totals> totals() override;
  Task<Page<DueAlarm>> due(WallTime now, std::vector<WorldNumber> except, std::int64_t limit) override;
  Task<std::vector<StoredHandle>> living_handles(WorldNumber world, std::vector<Token> tokens) override;
  Task<Page<StoredTurn>> turns(FlowNumber flow, std::int64_t depth, std::int64_t after, std::int64_t limit) override;
  Task<HistoryPage> history(WorldNumber world, std::optional<std::int64_t> after) override;
  Task<std::optional<std::int64_t>> deletion_after(std::string world, std::int64_t position) override;

private:
  Task<> run(Job job) override;

  Database database_;
  asio::thread_pool thread_{1};
};

Totals read_totals(Sql& sql);

}  // namespace troupe::server
