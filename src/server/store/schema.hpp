#pragma once

#include <filesystem>

#include "store/sqlite.hpp"

namespace troupe::server {

/// Runs schema.sql on an empty database, and marks it with its version.
void create_schema(Database& database);

/// Throws `Io` unless the database has that schema.
void check_schema(Database& database, const std::filesystem::path& path);

}  // namespace troupe::server
