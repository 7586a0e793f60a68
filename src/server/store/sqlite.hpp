#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <sqlite3.h>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include <troupe/error.hpp>

namespace troupe::server {

/// What was written could not be synced, so it may be on the disk or not.
class SyncFailure : public Error {
  using Error::Error;
};

/// A statement that is running. Destroying it ends the run.
class Rows {
public:
  explicit Rows(sqlite3_stmt* statement) : statement_(statement, sqlite3_reset) {}

  bool next();
  [[nodiscard]] std::int64_t number(int column) const { return sqlite3_column_int64(statement_.get(), column); }
  [[nodiscard]] bool flag(int column) const { return number(column) != 0; }
  std::string text(int column);
  /// Of all the text that has been taken from it.
  [[nodiscard]] std::size_t bytes_read() const { return bytes_read_; }

  /// What `read` makes of the first row, if there is one.
  template <class Read, class T = std::invoke_result_t<Read, Rows&>>
  std::optional<T> first(Read read) {
    return next() ? std::optional<T>(read(*this)) : std::nullopt;
  }

  template <class Read, class T = std::invoke_result_t<Read, Rows&>>
  std::vector<T> all(Read read) {
    std::vector<T> rows;
    while (next()) rows.push_back(read(*this));
    return rows;
  }

private:
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  std::size_t bytes_read_ = 0;
};

/// One connection, for one thread at a time. Its failures are `Io` errors that name the file.
class Database {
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
  [[nodiscard]] Rows query(const char* sql, const Arguments&... arguments) {
    sqlite3_stmt* statement = prepared(sql);
    [[maybe_unused]] int index = 0;
    (bind(statement, ++index, arguments), ...);
    return Rows(statement);
  }

  void run(const char* sql, const auto&... arguments) { query(sql, arguments...).next(); }

  /// The first column of the first row, or 0.
  std::int64_t number(const char* sql, const auto&... arguments) {
    Rows rows = query(sql, arguments...);
    return rows.next() ? rows.number(0) : 0;
  }

  /// By the last statement, apart from its triggers.
  [[nodiscard]] std::int64_t rows_changed() const { return sqlite3_changes64(connection_.get()); }

private:
  sqlite3_stmt* prepared(const char* sql);
  static void bind(sqlite3_stmt* statement, int index, std::int64_t number);
  static void bind(sqlite3_stmt* statement, int index, const std::string& text);

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close};
  std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

}  // namespace troupe::server
