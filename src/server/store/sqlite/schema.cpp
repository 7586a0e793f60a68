#include "store/sqlite/schema.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <troupe/error.hpp>

#include "embedded.hpp"

namespace troupe::server {
namespace {

constexpr std::int64_t application_id = 0x54727065;  // "Trpe"
constexpr std::int64_t schema_version = 2;

constexpr std::array tables_of_version_1{"worlds",  "entries", "flows",   "alarms", "waits",
                                         "handles", "history", "edition", "totals"};

/// More than any server gives out in a millisecond. At this rate, numbers stay below 2^53 for 285 years.
constexpr std::int64_t numbers_per_millisecond = 1000;

void migrate_version_1(Database& database) {
  const std::vector<std::string> drops =
      database
          .query("SELECT 'DROP ' || type || ' ' || name FROM sqlite_schema WHERE type <> 'table' AND sql IS NOT NULL")
          .all([](Rows& row) { return row.text(0); });
  for (const std::string& drop : drops) database.script(drop);
  for (const char* table : tables_of_version_1)
    database.script(fmt::format("ALTER TABLE {0} RENAME TO old_{0}", table));
  database.script(embedded::schema_sql);
  database.script(embedded::migrate_1_sql);
  for (const char* table : tables_of_version_1) database.script(fmt::format("DROP TABLE old_{}", table));
}

}  // namespace

void check_schema(Database& database, const std::filesystem::path& path) {
  if (database.number("PRAGMA application_id") != application_id)
    throw Error(ErrorCode::Io, fmt::format("{} is not a Troupe database; name another file", path.string()));
  if (const std::int64_t version = database.number("PRAGMA user_version"); version < 1 || version > schema_version) {
    throw Error(ErrorCode::Io,
                fmt::format("{} has schema version {}, and this Troupe reads versions 1 to {}; upgrade Troupe",
                            path.string(), version, schema_version));
  }
}

bool has_current_schema(Database& database) { return database.number("PRAGMA user_version") == schema_version; }

void update_schema(Database& database) {
  const std::int64_t version = database.number("PRAGMA user_version");
  if (version == schema_version) return;
  database.transaction([&] {
    version == 1 ? migrate_version_1(database) : database.script(embedded::schema_sql);
    database.script(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, schema_version));
  });
}

void mark_as_copy(Database& database, WallTime taken) {
  update_schema(database);
  // A file's time is lost when it is copied about, and its last event was certainly no later than the backup.
  database.run(
      "UPDATE totals SET copied = min(?1, coalesce((SELECT time FROM history ORDER BY position DESC LIMIT 1), ?1)) "
      "WHERE copied = 0",
      taken);
}

void skip_numbers_of_original(Database& database) {
  const WallTime taken = database.number("SELECT copied FROM totals");
  if (taken == 0) return;
  const std::int64_t skipped = (std::max<WallTime>(wall_now() - taken, 0) + 1) * numbers_per_millisecond;
  database.transaction([&] {
    database.run("INSERT INTO skipped_positions SELECT last_position, last_position + ? FROM totals", skipped);
    database.run("UPDATE totals SET copied = 0, last_flow = last_flow + ?1, last_position = last_position + ?1",
                 skipped);
  });
}

}  // namespace troupe::server
