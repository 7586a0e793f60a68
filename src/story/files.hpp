#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <boost/json/value.hpp>

#include <troupe/error.hpp>
#include <troupe/limits.hpp>

namespace troupe::story {

/// The bytes of a file. Throws `Io`, or `Limit` without reading a file that is too large.
std::string read_file(const std::filesystem::path& path, const LoadLimits& limits);

std::string_view without_byte_order_mark(std::string_view text);

/// Parses JSON within the limits. A syntax error is thrown as `on_error`, with its line and column.
boost::json::value parse_json(std::string_view text, const LoadLimits& limits, ErrorCode on_error,
                              boost::json::storage_ptr storage = {});

}  // namespace troupe::story
