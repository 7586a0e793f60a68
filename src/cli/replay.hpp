#pragma once

#include "check_world.hpp"
#include "play.hpp"

namespace troupe::cli {

/// Runs `troupe play --replay`, and gives its exit status: 1 if the steps meet a fault.
int play_replay(const PlayCommand& command, const CheckWorld& world, const Replay& steps);

}  // namespace troupe::cli
