#pragma once

#include "check/runner.hpp"

namespace troupe::checker {

/// Looks for a shorter play that shows the same fault, until the runner's time is up or it finds no more.
void shorten(Runner& runner, Candidate& candidate);

}  // namespace troupe::checker
