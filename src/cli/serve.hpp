#pragma once

#include "server/server.hpp"

namespace troupe::cli {

/// Runs `troupe serve`, with the admin token from the environment.
void serve(server::Options options);

}  // namespace troupe::cli
