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

namespace troupe::server {

/// A statement that is running. Destroying it ends the run.
class Rows {
public:
  explicit Rows(sqlite3_stmt* statement) : statement_(statement, sqlite3_reset) {}

  bool next();
  [[nodiscard]] std::int64_t number(int column) const { return sqlite3_column_int64(statement_.get(), column); }
  [[nodiscard]] std::string text(int column) const;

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
};

/// One connection, for one thread at a time. Its failures are `Io` errors that name the file.
class Database {
public:
  Database(const std::filesystem::path& path, int flags);

  void script(const char* sql);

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

  [[nodiscard]] std::int64_t last_row() const { return sqlite3_last_insert_rowid(connection_.get()); }
  /// Ends the transaction, unless a failure already has.
  void roll_back() { sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr); }

private:
  sqlite3_stmt* prepared(const char* sql);
  static void bind(sqlite3_stmt* statement, int index, std::int64_t number);
  static void bind(sqlite3_stmt* statement, int index, const std::string& text);

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close};
  std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

}  // namespace troupe::server
