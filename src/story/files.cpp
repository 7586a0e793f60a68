#include "story/files.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <boost/json/stream_parser.hpp>
#include <fmt/core.h>

namespace troupe::story {
namespace {

void check_size(std::string_view what, std::size_t size, const LoadLimits& limits) {
  if (size > limits.file_bytes) {
    throw Error(ErrorCode::Limit, fmt::format("{} is larger than the limit of {} bytes; raise LoadLimits::file_bytes",
                                              what, limits.file_bytes));
  }
}

std::string line_and_column(std::string_view before) {
  return fmt::format("line {}, column {}", std::ranges::count(before, '\n') + 1,
                     before.size() - (before.rfind('\n') + 1) + 1);
}

}  // namespace

std::string read_file(const std::filesystem::path& path, const LoadLimits& limits) {
  // A pipe has no size, so the limit is checked again while reading.
  std::error_code no_size;
  const auto size = std::filesystem::file_size(path, no_size);
  if (!no_size) check_size(path.string(), size, limits);
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::array<char, 1 << 16> block;
  while (file.read(block.data(), block.size()) || file.gcount() > 0) {
    bytes.append(block.data(), static_cast<std::size_t>(file.gcount()));
    check_size(path.string(), bytes.size(), limits);
  }
  if (!file.eof()) {
    throw Error(ErrorCode::Io,
                fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(errno)));
  }
  return bytes;
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

boost::json::value parse_json(std::string_view text, const LoadLimits& limits, ErrorCode on_error,
                              boost::json::storage_ptr storage) {
  namespace json = boost::json;
  check_size("the JSON", text.size(), limits);
  text = without_byte_order_mark(text);
  json::parse_options options;
  options.max_depth = limits.nesting;
  json::stream_parser parser({}, options);
  parser.reset(std::move(storage));
  json::error_code error;
  const std::size_t read = parser.write(text, error);
  const bool read_to_end = !error;
  if (read_to_end) parser.finish(error);
  if (!error) return parser.release();

  const std::string place = line_and_column(text.substr(0, read));
  if (error == json::error::too_deep) {
    throw Error(ErrorCode::Limit, fmt::format("the JSON nests deeper than {} levels at {}; raise LoadLimits::nesting",
                                              limits.nesting, place));
  }
  if (read_to_end) throw Error(on_error, fmt::format("the JSON is cut short at {}", place));
  throw Error(on_error, fmt::format("not valid UTF-8 JSON at {}: {}", place, error.message()));
}

}  // namespace troupe::story
