#pragma once

#include <filesystem>

#include "options.hpp"

namespace troupe::server {

/// Serves until SIGTERM or SIGINT, and then drains. SIGHUP reads the story again. Throws `Error` if it cannot start.
void run(Options options);

/// Copies a database, which a server may be using, to a new file. Throws `Io`.
void back_up(const std::filesystem::path& database, const std::filesystem::path& copy);

}  // namespace troupe::server
