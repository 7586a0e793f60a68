#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <random>

#include "actors/actor.hpp"
#include "actors/caf/version.hpp"
#include "actors/workers.hpp"

namespace troupe::actors {

/// The actors that have yet to quit. CAF's own count will not do, since a host's actors are in it too.
class RunningActors {
public:
  /// Returns the shard that counts the actor. Each thread has its own, so threads seldom write to one count.
  std::uint8_t add();
  /// The system may be destroyed as soon as the last actor has called this.
  void remove(std::uint8_t shard);
  /// Only once, and no actor may be added after it has returned.
  void wait_for_none();

private:
  struct alignas(128) Shard {
    std::atomic<std::size_t> actors{0};
  };

  void remove_shard();

  std::array<Shard, 64> shards_;
  std::atomic<std::size_t> shards_in_use_{1};  // One stands for the call of `wait_for_none`.
  std::mutex mutex_;
  std::condition_variable none_left_;
  bool none_ = false;
};

struct System::State {
  explicit State(const Options& options);

  /// Null on a host's system, and without threads. It outlives `own_system`, because a sender may still be leaving its
  /// queue when the message has been handled.
  std::unique_ptr<Workers> workers;
  std::unique_ptr<caf::actor_system_config> config;
  std::unique_ptr<caf::actor_system> own_system;
  caf::actor_system* system;
  std::mt19937_64 random;
  RunningActors running;
};

}  // namespace troupe::actors
