#include "log.hpp"

#include <array>
#include <cstdio>
#include <ctime>

#include <boost/json/serialize.hpp>
#include <fmt/chrono.h>

#include "wall_time.hpp"

namespace troupe::server {

void log(Level level, std::string_view event, const boost::json::object& details) {
  constexpr std::array levels{"info", "warning", "error"};
  const WallTime now = wall_now();
  boost::json::object line{{"time", fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(std::time_t{now / 1000}), now % 1000)},
                           {"level", levels[static_cast<std::size_t>(level)]},
                           {"event", event}};
  line.insert(details.begin(), details.end());
  // A log that cannot be written must not stop the turns.
  std::fputs((boost::json::serialize(line) + '\n').c_str(), stderr);
}

}  // namespace troupe::server
