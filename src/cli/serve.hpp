#pragma once

#include <filesystem>
#include <string>

#include <CLI/CLI.hpp>

#include "path_options.hpp"
#include "server/server.hpp"

namespace troupe::cli {

/// Where the server's commands keep their arguments.
struct ServerCommands {
  server::Options serve;
  std::filesystem::path backup;
  std::string migration_url;
};

/// Adds `serve` and the commands that look after its database.
void add_server_commands(CLI::App& app, ServerCommands& arguments);

}  // namespace troupe::cli
