#pragma once

#include "options.hpp"

namespace troupe::server {

/// Serves until SIGTERM or SIGINT, and then drains. SIGHUP reads the story again. Throws `Error` if it cannot start.
void run(Options options);

}  // namespace troupe::server
