#pragma once

#include <string_view>

#include <boost/json/parse.hpp>

#include <troupe/limits.hpp>

namespace troupe::server {

/// Reads JSON that the server wrote, which may nest far deeper than Boost allows by default.
inline boost::json::value parse_own(std::string_view text) {
  return boost::json::parse(text, {}, {.max_depth = LoadLimits().nesting});
}

}  // namespace troupe::server
