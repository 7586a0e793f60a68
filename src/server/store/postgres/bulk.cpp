#include "store/postgres/bulk.hpp"

#include <map>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

namespace troupe::server {
namespace {

constexpr int word_bytes = 4;
constexpr std::size_t array_heading_bytes = std::size_t{5} * word_bytes;

}  // namespace

BulkStatement::BulkStatement(std::string_view columns, std::string_view sql) {
  static const std::map<std::string, std::pair<Oid, int>> types{
      {"boolean", {16, 1}}, {"bytea", {17, 0}}, {"bigint", {20, 8}}, {"text", {25, 0}}};
  std::vector<std::string> words;
  boost::split(words, columns, boost::is_any_of(", "), boost::token_compress_on);
  std::vector<std::string> names;
  std::vector<std::string> arrays;
  for (std::size_t index = 0; index < words.size(); index += 2) {
    const auto [type, number_bytes] = types.at(words[index + 1]);
    columns_.push_back({type, number_bytes, std::string(array_heading_bytes, '\0')});
    names.push_back(words[index]);
    arrays.push_back(fmt::format("${}::{}[]", columns_.size(), words[index + 1]));
  }
  sql_ = fmt::format("WITH given ({}) AS (SELECT * FROM unnest({})) {}", fmt::join(names, ", "),
                     fmt::join(arrays, ", "), sql);
}

std::string& BulkStatement::next_array() {
  std::string& array = columns_[next_].array;
  next_ = (next_ + 1) % columns_.size();
  rows_ += next_ == 0 ? 1 : 0;
  return array;
}

void BulkStatement::put(std::int64_t number) {
  const int size = columns_[next_].number_bytes;
  std::string& array = next_array();
  append_big_endian(array, size, word_bytes);
  append_big_endian(array, number, size);
}

void BulkStatement::put(std::string_view text) {
  std::string& array = next_array();
  append_big_endian(array, std::ssize(text), word_bytes);
  array += text;
}

void BulkStatement::put(std::nullopt_t /*null*/) { append_big_endian(next_array(), -1, word_bytes); }

std::size_t BulkStatement::bytes() const {
  std::size_t sum = 0;
  for (const Column& column : columns_) sum += column.array.size();
  return sum;
}

void BulkStatement::queue_on(PostgresConnection& connection) {
  if (rows_ == 0) return;
  std::vector<SqlArgument> arguments;
  for (Column& column : columns_) {
    // Its dimensions, whether it may have nulls, its type, its length and its first index.
    std::string heading;
    for (const std::int64_t word : std::initializer_list<std::int64_t>{1, 1, column.type, rows_, 1})
      append_big_endian(heading, word, word_bytes);
    arguments.emplace_back(column.array.replace(0, heading.size(), heading));
  }
  connection.queue(sql_.c_str(), arguments);
  for (Column& column : columns_) column.array = std::string(array_heading_bytes, '\0');
  rows_ = 0;
}

}  // namespace troupe::server
