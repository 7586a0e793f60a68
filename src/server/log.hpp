#pragma once

#include <cstdint>
#include <string_view>

#include <boost/json/object.hpp>

namespace troupe::server {

enum class Level : std::uint8_t { Info, Warning, Error };

/// Queues one line of JSON for standard error. Any thread may call it, and it never waits for the reader. Lines that
/// find the queue full are dropped, and a `log_dropped` line counts them.
void log(Level level, std::string_view event, const boost::json::object& details = {});

/// Waits until the queue is written, but not for long if nobody reads it.
void flush_log();

}  // namespace troupe::server
