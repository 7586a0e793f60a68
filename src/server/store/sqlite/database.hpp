#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <sqlite3.h>
#include <string>
#include <string_view>
#include <unordered_map>

#include <troupe/error.hpp>

#include "store/sql.hpp"

namespace troupe::server {

/// What was written could not be synced, so it may be on the disk or not.
class SyncFailure : public Error {
  using Error::Error;
};

/// A statement that is running. Destroying it ends the run.
class SqliteRows final : public Rows {
public:
  using Ending = int (*)(sqlite3_stmt*);

  explicit SqliteRows(sqlite3_stmt* statement, Ending ending = sqlite3_reset) : statement_(statement, ending) {}

  bool next() override;
  [[nodiscard]] std::int64_t number(int column) const override {
    return sqlite3_column_int64(statement_.get(), column);
  }
  [[nodiscard]] std::string_view bytes(int column) const override;
  [[nodiscard]] bool is_null(int column) const { return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL; }

private:
  std::unique_ptr<sqlite3_stmt, Ending> statement_;
};

/// One connection to a SQLite file.
class Database final : public Sql {
public:
  Database(const std::filesystem::path& path, int flags);

  void script(std::string_view sql);
  /// For where there is nothing to be done about a failure.
  void try_script(const char* sql) noexcept { sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr); }

  /// Commits what `write` does, or else none of it.
  void transaction(const auto& write) {
    run("BEGIN IMMEDIATE");
    try {
      write();
      run("COMMIT");
    } catch (...) {
      try_script("ROLLBACK");  // Some failures have done that already.
      throw;
    }
  }

  /// `sql` is a literal, and is prepared once. Text arguments must outlive the rows.
  template <class... Arguments>
  [[nodiscard]] SqliteRows query(const char* sql, const Arguments&... arguments) {
    sqlite3_stmt* statement = prepared(sql);
    [[maybe_unused]] int index = 0;
    (bind(statement, ++index, arguments), ...);
    return SqliteRows(statement);
  }
  /// For a statement that is no literal.
  [[nodiscard]] SqliteRows query_once(const std::string& sql);
  std::unique_ptr<Rows> select(const char* sql, std::initializer_list<SqlArgument> arguments = {}) override;

  void run(const char* sql, const auto&... arguments) { query(sql, arguments...).next(); }

  /// The first column of the first row, or 0.
  std::int64_t number(const char* sql, const auto&... arguments) { return query(sql, arguments...).first_number(); }

  /// By the last statement, apart from its triggers.
  [[nodiscard]] std::int64_t rows_changed() const { return sqlite3_changes64(connection_.get()); }

private:
  sqlite3_stmt* prepare(const char* sql, unsigned flags);
  sqlite3_stmt* prepared(const char* sql);
  static void bind(sqlite3_stmt* statement, int index, std::int64_t number);
  static void bind(sqlite3_stmt* statement, int index, std::string_view text);

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close};
  std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

}  // namespace troupe::server
