#pragma once

#include "store/postgres/connection.hpp"

namespace troupe::server {

/// Gives this version's schema to a database that has none, all at once or not at all. Any number of servers may do so
/// at the same time. Throws `Io` if the database has a later version's.
void update_schema(PostgresConnection& connection, const PostgresUrl& url);

}  // namespace troupe::server
