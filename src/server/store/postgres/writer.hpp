#pragma once

#include <memory>
#include <vector>

#include "store/postgres/session.hpp"
#include "store/postgres/statements.hpp"
#include "store/store.hpp"

namespace troupe::server {

/// One node's commits, on one connection. If that is lost the node ends, since a database that has failed over may lack
/// commits that the worlds in memory build on.
class PostgresWriter {
public:
  PostgresWriter(PostgresSession& session, NodeNumber node, const Retention& retention);

  /// As `Store::commit`. It takes two round trips, and a third when upkeep is due.
  Committed commit(const std::vector<const Changes*>& batch);

private:
  Committed write(std::vector<const Changes*> batch);
  bool look_up_commit();
  void keep_up(Committed& committed);

  PostgresSession& session_;
  const NodeNumber node_;
  const Retention retention_;
  const std::unique_ptr<PostgresConnection> connection_;
  CommitStatements statements_;
  std::int64_t commits_ = 0;
  std::int64_t added_ = 0;  // Rows that will expire, since the last upkeep.
  Moment upkeep_due_;
  Totals totals_;
};

}  // namespace troupe::server
