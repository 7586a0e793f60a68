#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

#include <boost/json/object.hpp>

namespace troupe::server {

/// Milliseconds since 1970. Stored times use it, so that they mean the same after a restart.
using WallTime = std::int64_t;

inline WallTime wall_now() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

enum class Level : std::uint8_t { Info, Warning, Error };

/// Writes one line of JSON to standard error. Any thread may call it.
void log(Level level, std::string_view event, const boost::json::object& details = {});

}  // namespace troupe::server
