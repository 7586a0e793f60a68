#pragma once

// Whether one state is in a trap.

#include <vector>

#include "check/sweep.hpp"

namespace troupe::checker {

/// What can be told of the states that follow from one.
struct Outlook {
  /// Whether it has found nothing to say that a trap is none.
  [[nodiscard]] bool allows(const Fault& trap) const;

  std::vector<Fault> traps;  ///< Those that it has shown the state to be in.
  FlowSet enders = 0;
  FlowSet movers = 0;
};

/// From the sandbox's state. No sweep looks at more than so many states, and the sandbox is left in any of them.
Outlook look_ahead(Runner& runner, std::size_t most_states);

/// Offers the search the traps that it can show within so many states of the sandbox's, which `play` leads to.
void seek_traps(Runner& runner, const Play& play, std::size_t most_states, std::size_t most_bytes);

}  // namespace troupe::checker
