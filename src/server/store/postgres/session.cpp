#include "store/postgres/session.hpp"

#include <troupe/error.hpp>

namespace troupe::server {

NodeNumber PostgresSession::joined() const {
  if (const NodeNumber now = node; now != 0) return now;
  throw Error(ErrorCode::Io, url.name + " cannot be reached; try again later");
}

std::unique_ptr<PostgresConnection> PostgresSession::connect(NodeNumber as) const {
  return std::make_unique<PostgresConnection>(
      url, PostgresConnection::Patience{std::chrono::seconds(60), [this, as] { return node != as; }});
}

}  // namespace troupe::server
