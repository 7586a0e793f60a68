#pragma once

#include <cstdint>

#include "check/runner.hpp"

namespace troupe::checker {

/// Plays so many times, or until the time is up, with each move as likely as another. It adds up how often the plays
/// come to each passage and ending.
void play_at_random(Runner& runner, std::uint64_t plays, std::uint64_t seed);

}  // namespace troupe::checker
