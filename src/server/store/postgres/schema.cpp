#include "store/postgres/schema.hpp"

#include <vector>

#include <fmt/core.h>

#include <troupe/error.hpp>

#include "embedded.hpp"

namespace troupe::server {

void update_schema(PostgresConnection& connection, const PostgresUrl& url) {
  // Each takes the schema from the version that is its index to the next.
  const std::vector<std::string> migrations{
      fmt::format("{}{}{}{}", embedded::tables_sql, embedded::writing_sql, embedded::leases_sql, embedded::upkeep_sql)};
  connection.script("BEGIN; SELECT pg_advisory_xact_lock(x'54727065'::integer, -1)");
  // Its owner may have made the schema for a user who has no right to.
  if (connection.select("SELECT count(*) FROM pg_namespace WHERE nspname = 'troupe'")->first_number() == 0)
    connection.script("CREATE SCHEMA troupe");
  const bool has_tables =
      connection.select("SELECT count(*) FROM pg_tables WHERE schemaname = 'troupe'")->first_number() > 0;
  std::int64_t version = has_tables ? connection.select("SELECT schema_version FROM troupe.totals")->first_number() : 0;
  if (version > std::ssize(migrations)) {
    throw Error(ErrorCode::Io,
                fmt::format("{} has schema version {}, and this Troupe reads versions up to {}; upgrade Troupe",
                            url.name, version, migrations.size()));
  }
  for (; version < std::ssize(migrations); ++version) connection.script(migrations[version]);
  connection.script("COMMIT");
}

}  // namespace troupe::server
