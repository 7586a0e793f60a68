#pragma once

#include <cstdint>
#include <string_view>

#include <boost/json/object.hpp>

namespace troupe::server {

enum class Level : std::uint8_t { Info, Warning, Error };

/// Writes one line of JSON to standard error. Any thread may call it.
void log(Level level, std::string_view event, const boost::json::object& details = {});

}  // namespace troupe::server
