#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <vector>

#include <troupe/runtime.hpp>

#include "actors/actor.hpp"

namespace troupe::actors {

/// What a runtime's worlds share. It outlives the `Runtime` for as long as any of their handles do.
class RuntimeCore {
public:
  RuntimeCore(System::Options options, ClockMode clock);

  [[nodiscard]] Time now() const {
    return clock == ClockMode::Manual ? Time(manual_now_.load()) : std::chrono::steady_clock::now() - started;
  }
  void advance_clock(Time by);

  /// From the operating system; but from the seed under the deterministic scheduler, so that a run replays.
  std::uint64_t entropy();

  WorldId next_world_id() { return WorldId{++worlds_made_}; }
  /// Returns false if the runtime is shutting down.
  bool add(const std::shared_ptr<WorldCore>& world);
  void remove(WorldId id);
  /// Stops every world, and then the threads.
  void shut_down();

  System system;
  const ClockMode clock;
  const std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();

private:
  std::vector<std::shared_ptr<WorldCore>> worlds();

  std::atomic<Time::rep> manual_now_{0};
  std::atomic<std::uint64_t> worlds_made_{0};
  std::mutex mutex_;
  std::optional<std::mt19937_64> seeded_;
  std::map<WorldId, std::shared_ptr<WorldCore>> worlds_;
  bool closed_ = false;
};

}  // namespace troupe::actors
