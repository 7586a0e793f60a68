#pragma once

#include "house/house.hpp"

namespace troupe::server {

/// Checks the conditions of some sleepers whose stored alarms are due, in memory or not. Gives whether there may be
/// more. If it throws, their alarms are still due.
Task<bool> wake_due(House& house);

}  // namespace troupe::server
