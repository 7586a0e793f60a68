#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "actors/cache_line.hpp"

namespace troupe::actors {

/// The worker that all of a world's actors go back to while the world is contended: while many of its steps need the
/// world actor or a registry. Those serve one step at a time anyway, and moving their state between cores costs more
/// than a short step does. The share at which that outweighs all other workers' help depends on those two costs, and
/// not on how many workers there are. Any thread may use it.
class Affinity {
public:
  explicit Affinity(std::size_t first_worker) : worker(first_worker) {}

  /// Each finished step tells it, and it samples them, so that workers seldom write to it.
  void note_step(bool used_shared_actor) {
    thread_local constinit std::uint32_t random = 1;
    random = random * 1664525 + 1013904223;
    if (random >> 28 != 0) return;
    const int before = share_.load(std::memory_order_relaxed);
    const int share = before + ((used_shared_actor ? whole : 0) - before) / 128;
    if (share == before) return;
    share_.store(share, std::memory_order_relaxed);
    const bool was_contended = contended_.load(std::memory_order_relaxed);
    const bool contended = share > (was_contended ? whole * 30 : whole * 40) / 100;
    if (contended != was_contended) contended_.store(contended, std::memory_order_relaxed);
  }

  [[nodiscard]] Affinity* if_contended() { return contended_.load(std::memory_order_relaxed) ? this : nullptr; }

  std::atomic<std::size_t> worker;

private:
  static constexpr int whole = 1 << 14;

  std::atomic<bool> contended_{false};
  [[maybe_unused]] CacheLineGap before_share_{};
  std::atomic<int> share_{0};  // Of recent steps, out of `whole`.
};

}  // namespace troupe::actors
