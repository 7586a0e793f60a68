#pragma once

// A server that is given no admin token makes one, and keeps it beside its SQLite file. So the link that it printed,
// and a page that is open, outlast a restart.

#include <optional>
#include <string>

namespace troupe::server {

/// Nothing if none is kept, or `database` is a URL. Throws `Io` if another user could have read or planted it.
std::optional<std::string> kept_admin_token(const std::string& database);

/// Does nothing for a URL. Throws `Io`.
void keep_admin_token(const std::string& database, const std::string& token);

}  // namespace troupe::server
