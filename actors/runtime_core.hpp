#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <random>

#include <troupe/runtime.hpp>

#include "actors/actor.hpp"
#include "actors/world_list.hpp"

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
  /// Stops every world, and then the threads.
  void shut_down();

  System system;
  WorldList worlds;
  const ClockMode clock;
  const std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();

private:
  std::atomic<Time::rep> manual_now_{0};
  std::atomic<std::uint64_t> worlds_made_{0};
  std::mutex seeded_mutex_;
  std::optional<std::mt19937_64> seeded_;
};

}  // namespace troupe::actors
