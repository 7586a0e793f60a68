#pragma once

#include <cstdint>
#include <string>

namespace troupe::server {

struct Migrated {
  std::int64_t worlds = 0;
  std::int64_t flows = 0;
  std::int64_t events = 0;
};

/// Copies all of a SQLite database that no server is using into a PostgreSQL one that has nothing yet, in one
/// transaction. What the file holds stays as it is. Throws `Io` or `InvalidArgument`.
Migrated migrate(const std::string& file, const std::string& url);

}  // namespace troupe::server
