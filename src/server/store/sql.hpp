#pragma once

// What reading needs of a connection, whichever database it is to.

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

namespace troupe::server {

/// A statement's result. A null reads as 0, or as empty.
class Rows {
public:
  virtual ~Rows() = default;

  virtual bool next() = 0;
  [[nodiscard]] virtual std::int64_t number(int column) const = 0;
  /// It lasts until `next`.
  [[nodiscard]] virtual std::string_view bytes(int column) const = 0;

  [[nodiscard]] bool flag(int column) const { return number(column) != 0; }
  std::string text(int column) {
    std::string text(bytes(column));
    bytes_read_ += text.size();
    return text;
  }
  /// Of all the text that has been taken from it.
  [[nodiscard]] std::size_t bytes_read() const { return bytes_read_; }

  /// What `read` makes of the first row, if there is one.
  template <class Read, class T = std::invoke_result_t<Read, Rows&>>
  std::optional<T> first(Read read) {
    return next() ? std::optional<T>(read(*this)) : std::nullopt;
  }
  /// The first column of the first row, or 0.
  std::int64_t first_number() { return next() ? number(0) : 0; }

  template <class Read, class T = std::invoke_result_t<Read, Rows&>>
  std::vector<T> all(Read read) {
    std::vector<T> rows;
    while (next()) rows.push_back(read(*this));
    return rows;
  }
  /// The first column.
  std::vector<std::int64_t> numbers() {
    return all([](Rows& row) { return row.number(0); });
  }

private:
  std::size_t bytes_read_ = 0;
};

using SqlArgument = std::variant<std::int64_t, std::string_view>;

/// One connection, for one thread at a time. Its failures are `Io` errors that name the database.
class Sql {
public:
  virtual ~Sql() = default;

  /// `sql` is a literal, in which `$1`, `$2` and so on first appear in that order. Text must outlive the rows.
  virtual std::unique_ptr<Rows> select(const char* sql, std::initializer_list<SqlArgument> arguments = {}) = 0;
};

}  // namespace troupe::server
