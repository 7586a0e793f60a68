#include "store/migration.hpp"

#include <array>
#include <filesystem>

#include <fmt/format.h>

#include <troupe/error.hpp>

#include "finally.hpp"
#include "store/postgres/bulk.hpp"
#include "store/postgres/schema.hpp"
#include "store/sqlite/backup.hpp"
#include "store/sqlite/file.hpp"
#include "store/sqlite/schema.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t bytes_copied_together = 4 << 20;
constexpr std::chrono::seconds migration_patience{600};

void copy_table(Database& from, PostgresConnection& to, const std::string& table) {
  const std::vector<std::string> names =
      from.query("SELECT name FROM pragma_table_info(?)", table).all([](Rows& row) { return row.text(0); });
  std::vector<std::string> columns;
  for (const std::string& name : names) {
    const auto type = to.select(
        "SELECT atttypid::regtype::text FROM pg_attribute WHERE attrelid = $1::text::regclass AND attname = $2::text",
        {table, name});
    columns.push_back(name + ' ' + type->first([](Rows& row) { return row.text(0); }).value());
  }
  BulkStatement insert(fmt::to_string(fmt::join(columns, ", ")),
                       fmt::format("INSERT INTO {} ({}) SELECT * FROM given", table, fmt::join(names, ", ")));
  for (SqliteRows row = from.query_once("SELECT * FROM " + table); row.next();) {
    for (int column = 0; column < std::ssize(names); ++column) {
      if (row.is_null(column)) {
        insert.put(std::nullopt);
      } else if (insert.wants_number()) {
        insert.put(row.number(column));
      } else {
        insert.put(row.bytes(column));
      }
    }
    if (insert.bytes() < bytes_copied_together) continue;
    insert.queue_on(to);
    to.flush();
  }
  insert.queue_on(to);
  to.flush();
}

void copy_totals(Database& from, PostgresConnection& to) {
  // A backup has no origin of this database's, so the first server passes over the numbers that followed it.
  to.select("UPDATE totals SET forgotten = $1, checked = $2, origin = CASE WHEN $2 = 0 THEN origin() ELSE '' END",
            {from.number("SELECT forgotten FROM totals"), from.number("SELECT copied FROM totals")});
  constexpr const char* go_on_from = "SELECT setval($1::text, $2) WHERE $2 > 0";
  to.select(go_on_from, {"world_ids", from.number("SELECT last_world FROM totals")});
  to.select(go_on_from, {"flow_ids", from.number("SELECT last_flow FROM totals")});
  to.select(go_on_from, {"positions", from.number("SELECT last_position FROM totals")});
}

void check_unused(PostgresConnection& to, const PostgresUrl& url) {
  // A server that starts meanwhile waits for this lock.
  to.script("SELECT FROM totals FOR UPDATE; SELECT remove_dead_nodes(0, 0)");
  if (to.select("SELECT count(*) FROM nodes")->first_number() > 0)
    throw Error(ErrorCode::Io, fmt::format("{} is in use by a server; stop that first", url.name));
  if (to.select("SELECT EXISTS (SELECT FROM stories) OR EXISTS (SELECT FROM worlds)")->first_number() != 0)
    throw Error(ErrorCode::Io, fmt::format("{} has stories or worlds already; name a new database", url.name));
}

Migrated copy_database(Database& from, const PostgresUrl& url) {
  PostgresConnection to(url, {migration_patience});
  update_schema(to, url);
  to.script("BEGIN");
  check_unused(to, url);
  const std::vector<std::string> tables =
      from.query("SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'totals' AND name NOT LIKE 'sqlite%'")
          .all([](Rows& row) { return row.text(0); });
  for (const std::string& table : tables) copy_table(from, to, table);
  copy_totals(from, to);
  const Migrated migrated{from.number("SELECT worlds FROM totals"), from.number("SELECT flows FROM totals"),
                          from.number("SELECT count(*) FROM history")};
  to.script("SELECT collect_unheld(world) FROM (SELECT DISTINCT world FROM handles WHERE holders = 0) AS w; COMMIT");
  return migrated;
}

}  // namespace

Migrated migrate(const std::string& file, const std::string& url) {
  if (is_url(file) || !is_url(url))
    throw Error(ErrorCode::InvalidArgument,
                "give the SQLite file as --db, and then the postgresql:// URL to copy it to");
  const PostgresUrl target(url);
  const File claim(file, O_RDONLY);
  if (!claim.try_lock()) {
    throw Error(
        ErrorCode::Io,
        fmt::format("{} is in use by a server; stop that first, or its later turns would be left behind", file));
  }
  set_aside_foreign_log(file);
  Database original(file, SQLITE_OPEN_READONLY);
  check_schema(original, file);
  if (has_current_schema(original)) return copy_database(original, target);

  // An earlier Troupe must still be able to open the file.
  const std::string updated = file + ".migrating";
  const Finally removed([&] {
    std::error_code ignored;
    std::filesystem::remove(updated, ignored);
  });
  const File emptied(updated, O_WRONLY | O_CREAT | O_TRUNC);
  original.run("VACUUM INTO ?", updated);
  Database copy(updated, SQLITE_OPEN_READWRITE);
  update_schema(copy);
  return copy_database(copy, target);
}

}  // namespace troupe::server
