#pragma once

#include <array>

namespace troupe::actors {

/// As a member, keeps the members before it off the cache line of those after it. `alignas` would do that too, but an
/// aligned allocation costs several times an ordinary one, and a world may be made for each play.
using CacheLineGap = std::array<char, 64>;

}  // namespace troupe::actors
