#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "store/lease_store.hpp"
#include "store/postgres/connection.hpp"

namespace troupe::server {

/// What all of a store's threads share: which node the server is at the moment. Each connection belongs to one node, so
/// when the server loses its place among the nodes, whatever waits on any of them fails at once.
class PostgresSession {
public:
  explicit PostgresSession(std::string text) : url(std::move(text)) {}

  /// Throws `Io` unless the server is a node.
  [[nodiscard]] NodeNumber joined() const;
  [[nodiscard]] std::unique_ptr<PostgresConnection> connect(NodeNumber as) const;
  /// Does nothing if the server has joined again since it was that node.
  void end(NodeNumber was) { node.compare_exchange_strong(was, 0); }

  const PostgresUrl url;
  std::atomic<NodeNumber> node = 0;
};

}  // namespace troupe::server
