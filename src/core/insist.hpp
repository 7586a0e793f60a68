#pragma once

#include <chrono>
#include <new>
#include <thread>

#include "story/builtins.hpp"

namespace troupe::detail {

/// Call it while handling the `bad_alloc` of that many tries. It throws that again if they are too many.
[[TROUPE_COLD, TROUPE_NOINLINE]] inline void wait_for_memory(int tries) {
  constexpr int most_tries = 2000;
  if (tries == most_tries) throw;
  if (tries > 1) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

/// Runs `work`, and again while it runs out of memory. It must be safe to run again after it has thrown.
///
/// This is for bookkeeping that cannot be left half done, such as a message that an actor waits for. Whatever used the
/// memory up fails and gives it back, so the wait is short. After two seconds the exception goes on its way.
[[TROUPE_ALWAYS_INLINE]] inline decltype(auto) insist(const auto& work) {
  for (int tries = 1;; ++tries) {
    try {
      return work();
    } catch (const std::bad_alloc&) {
      wait_for_memory(tries);
    }
  }
}

}  // namespace troupe::detail
