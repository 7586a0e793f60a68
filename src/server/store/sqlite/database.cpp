#include "store/sqlite/database.hpp"

#include <cerrno>

#include <fmt/core.h>

namespace troupe::server {
namespace {

constexpr int busy_milliseconds = 5000;

bool is_out_of_room(sqlite3* connection) {
  const int code = sqlite3_errcode(connection);
  if (code != SQLITE_IOERR && code != SQLITE_CANTOPEN) return code == SQLITE_FULL;
  const int cause = sqlite3_system_errno(connection);
  return cause == ENOSPC || cause == EDQUOT || cause == EFBIG ||
         sqlite3_extended_errcode(connection) == SQLITE_IOERR_SHMSIZE;
}

[[noreturn]] void throw_failure(sqlite3* connection) {
  const std::string message =
      fmt::format("{}: {}", sqlite3_db_filename(connection, "main"),
                  is_out_of_room(connection) ? "the disk is full, or the file may grow no more; make room"
                                             : sqlite3_errmsg(connection));
  if (sqlite3_extended_errcode(connection) == SQLITE_IOERR_FSYNC) throw SyncFailure(ErrorCode::Io, message);
  throw Error(ErrorCode::Io, message);
}

}  // namespace

bool SqliteRows::next() {
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) throw_failure(sqlite3_db_handle(statement_.get()));
  return status == SQLITE_ROW;
}

std::string_view SqliteRows::bytes(int column) const {
  const auto* first = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {first, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

Database::Database(const std::filesystem::path& path, int flags) {
  // Otherwise each of SQLite's allocations takes a lock, to count it.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3* opened = nullptr;
  // An absolute path is never read as one of SQLite's special names.
  const int status = sqlite3_open_v2(absolute(path).c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  if (status != SQLITE_OK) throw Error(ErrorCode::Io, fmt::format("{}: {}", path.string(), sqlite3_errstr(status)));
  sqlite3_busy_timeout(opened, busy_milliseconds);
}

void Database::script(std::string_view sql) {
  if (sqlite3_exec(connection_.get(), std::string(sql).c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
    throw_failure(connection_.get());
}

SqliteRows Database::query_once(const std::string& sql) {
  return SqliteRows(prepare(sql.c_str(), 0), sqlite3_finalize);
}

std::unique_ptr<Rows> Database::select(const char* sql, std::initializer_list<SqlArgument> arguments) {
  sqlite3_stmt* statement = prepared(sql);
  for (int index = 0; const SqlArgument& argument : arguments)
    std::visit([&](auto value) { bind(statement, ++index, value); }, argument);
  return std::make_unique<SqliteRows>(statement);
}

sqlite3_stmt* Database::prepare(const char* sql, unsigned flags) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v3(connection_.get(), sql, -1, flags, &statement, nullptr) != SQLITE_OK)
    throw_failure(connection_.get());
  return statement;
}

sqlite3_stmt* Database::prepared(const char* sql) {
  if (const auto found = statements_.find(sql); found != statements_.end()) return found->second.get();
  return statements_.try_emplace(sql, prepare(sql, SQLITE_PREPARE_PERSISTENT), sqlite3_finalize).first->second.get();
}

void Database::bind(sqlite3_stmt* statement, int index, std::int64_t number) {
  sqlite3_bind_int64(statement, index, number);
}

void Database::bind(sqlite3_stmt* statement, int index, std::string_view text) {
  if (sqlite3_bind_text64(statement, index, text.empty() ? "" : text.data(), text.size(), SQLITE_STATIC, SQLITE_UTF8) !=
      SQLITE_OK)
    throw_failure(sqlite3_db_handle(statement));
}

}  // namespace troupe::server
