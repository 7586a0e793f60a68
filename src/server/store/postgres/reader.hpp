#pragma once

#include <mutex>
#include <vector>

#include <boost/asio/thread_pool.hpp>

#include "store/postgres/session.hpp"
#include "store/sql_reader.hpp"

namespace troupe::server {

/// Reads on a few threads, each with a connection; or on one, to see one moment.
class PostgresReader : public SqlReader {
public:
  PostgresReader(const PostgresSession& session, Sees sees);

  Task<Totals> totals() override;
  Task<Page<DueAlarm>> due(WallTime now, std::vector<WorldNumber> except, std::int64_t limit) override;
  Task<std::vector<StoredHandle>> living_handles(WorldNumber world, std::vector<Token> tokens) override;
  Task<Page<StoredTurn>> turns(FlowNumber flow, std::int64_t depth, std::int64_t after, std::int64_t limit) override;
  Task<HistoryPage> history(WorldNumber world, std::optional<std::int64_t> after) override;
  Task<std::optional<std::int64_t>> deletion_after(std::string world, std::int64_t position) override;

protected:
  Task<> run(Job job) override;

private:
  std::unique_ptr<PostgresConnection> take_connection(NodeNumber node);

  const PostgresSession& session_;
  const Sees sees_;
  std::mutex mutex_;
  NodeNumber idle_as_ = 0;  // The node that made the idle connections.
  std::vector<std::unique_ptr<PostgresConnection>> idle_;
  asio::thread_pool threads_;
};

/// For a parameter that is cast to `text`, and then to `bigint[]`.
std::string array_text(const std::vector<std::int64_t>& numbers);

}  // namespace troupe::server
