#pragma once

#include <filesystem>
#include <optional>

namespace troupe::server {

/// Copies a database, which a server may be using, to a new file. Throws `Io`.
void back_up(const std::filesystem::path& database, const std::filesystem::path& copy);

/// Puts a copy in the place of a database that no server is using, however damaged that is. Gives the name under which
/// it has kept what was there, if anything was. Throws `Io`.
std::optional<std::filesystem::path> restore(const std::filesystem::path& database, const std::filesystem::path& copy);

/// SQLite applies whatever write-ahead log it finds beside a database. If a backup has been copied over a crashed one,
/// this moves the old log out of the way. Call it with the database locked, and before SQLite opens it.
void set_aside_foreign_log(const std::filesystem::path& database);

}  // namespace troupe::server
