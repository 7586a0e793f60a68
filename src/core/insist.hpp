#pragma once

#include <chrono>
#include <new>
#include <thread>

namespace troupe::detail {

/// Runs `work`, and again while it runs out of memory. It must change nothing when it throws.
///
/// This is for bookkeeping that cannot be left half done, such as a message that an actor waits for. Whatever used the
/// memory up fails and gives it back, so the wait is short. After two seconds the exception goes on its way.
decltype(auto) insist(const auto& work) {
  constexpr int most_tries = 2000;
  for (int tries = 1;; ++tries) {
    try {
      return work();
    } catch (const std::bad_alloc&) {
      if (tries == most_tries) throw;
    }
    if (tries > 1) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace troupe::detail
