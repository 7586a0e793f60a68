#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/postgres/connection.hpp"

namespace troupe::server {

/// One statement for any number of rows, which go to the server as an array for each column.
class BulkStatement {
public:
  /// `columns` is such as "id bigint, save bytea", and `sql` reads them from the table `given`. It may begin with a
  /// comma, and then further parts of a `WITH`.
  BulkStatement(std::string_view columns, std::string_view sql);

  /// Adds a row.
  void add(const auto&... values) { (put(values), ...); }

  // Each of these adds the next value of a row.
  void put(std::int64_t number);
  void put(std::string_view text);
  void put(std::nullopt_t null);
  template <class T>
  void put(const std::optional<T>& value) {
    value ? put(*value) : put(std::nullopt);
  }

  /// Whether the next value is a number.
  [[nodiscard]] bool wants_number() const { return columns_[next_].number_bytes != 0; }
  [[nodiscard]] std::size_t bytes() const;
  /// Queues it unless it has no rows, and then forgets those.
  void queue_on(PostgresConnection& connection);

private:
  struct Column {
    Oid type;
    int number_bytes;
    std::string array;  // Room for its heading, and then its values.
  };

  std::string& next_array();

  std::string sql_;
  std::vector<Column> columns_;
  std::size_t next_ = 0;
  std::int64_t rows_ = 0;
};

}  // namespace troupe::server
