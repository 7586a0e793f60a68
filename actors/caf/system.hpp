#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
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
  void add() { count_.fetch_add(1, std::memory_order_relaxed); }
  /// The system may be destroyed as soon as the last actor has called this.
  void remove();
  /// Only once, and no actor may be added after it has returned.
  void wait_for_none();

private:
  std::atomic<std::size_t> count_{1};  // One stands for the call of `wait_for_none`.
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
  alignas(64) RunningActors running;
};

}  // namespace troupe::actors
