#pragma once

// Work whose size no request bounds. Each commit does a little of it, so that no turn waits for all of it.

#include <cstddef>
#include <string>

#include "store/sqlite/database.hpp"
#include "store/store.hpp"

namespace troupe::server {

/// Makes due the alarms of some of the flows that wait on an entry. Gives whether there may be more.
bool raise_some_alarms(Database& database, WorldNumber world, const std::string& entry);

/// Erases what was deleted, raises alarms, and lets old history and receipts expire. However long that takes, more
/// rows expire than the `added` ones of this commit. Gives `Committed` without its totals.
Committed keep_up(Database& database, const Retention& retention, WallTime now, std::size_t added);

}  // namespace troupe::server
