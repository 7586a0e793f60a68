#pragma once

#include <filesystem>

#include "store/sqlite/database.hpp"
#include "wall_time.hpp"

namespace troupe::server {

/// Throws `Io` unless the database has this version's schema or an earlier one.
void check_schema(Database& database, const std::filesystem::path& path);

bool has_current_schema(Database& database);

/// Gives this version's schema to a database that is empty or has passed `check_schema`, all at once or not at all.
void update_schema(Database& database);

/// Notes that a database is a copy, and that the original went on after `taken`. An earlier note stands.
void mark_as_copy(Database& database, WallTime taken);

/// For a copy: passes over every flow id and stream position that the original can have given out since.
void skip_numbers_of_original(Database& database);

}  // namespace troupe::server
