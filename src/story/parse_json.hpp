#pragma once

#include <string_view>

#include <boost/json/value.hpp>

#include <troupe/error.hpp>
#include <troupe/limits.hpp>

namespace troupe::story {

/// Parses JSON within the limits. A syntax error is thrown as `on_error`, with its line and column. Each number is the
/// double nearest to its digits. Strings may hold any bytes: see `require_utf8`.
boost::json::value parse_json(std::string_view text, const LoadLimits& limits, ErrorCode on_error,
                              boost::json::storage_ptr storage = {});

/// Throws `on_error`, with the line and column of the first byte that is not UTF-8.
void require_utf8(std::string_view json, ErrorCode on_error);

}  // namespace troupe::story
