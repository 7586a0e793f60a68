#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

namespace troupe::actors {

/// Where an actor with a new message waits for a worker. While a step has the world, other writers queue,
/// so its hops must not wait behind every runnable flow; nor must a few writers among many readers.
enum class Lane : std::uint8_t {
  InFlight,  ///< Work that has begun: three jobs in four, when others wait too.
  Writers,   ///< New steps of flows whose last step took the world: one new step in five.
  Readers,   ///< Other new work.
};

/// The jobs that a runtime's workers share.
class RunQueue {
public:
  struct Job {
    void* actor = nullptr;
    /// Memory that the job will need. With thousands of flows it has left the cache by the time its turn comes.
    std::array<const void*, 3> needs = {};
    Lane lane = Lane::Readers;
  };

  explicit RunQueue(std::size_t workers) : up_next_(workers) {}

  void push(const Job& job);

  /// Adds `held` and takes the next job, under one lock. It spins briefly, then sleeps, until there is one.
  void* exchange(std::size_t worker, const std::optional<Job>& held);

  /// For shutting down: null when there is none.
  void* try_pop();

private:
  std::unique_lock<std::mutex> lock();
  void add(const Job& job);
  std::optional<Job> take_new_work();
  void* take(std::size_t worker, Job& fetch);
  void wake_another();

  std::mutex mutex_;
  std::atomic<std::size_t> size_{0};  // Written under the lock; the spinning worker reads it without.
  std::uint32_t jobs_taken_ = 0;
  std::uint32_t new_jobs_taken_ = 0;
  std::uint32_t sleepers_ = 0;
  bool spinning_ = false;
  std::array<std::deque<Job>, 3> lanes_;
  /// For each worker, the job whose memory it is fetching while it runs the one before. An idle worker takes it over.
  std::vector<std::optional<Job>> up_next_;
  std::condition_variable wake_;
};

/// Waits up to some tens of microseconds for `done`, since a thread takes about that long to wake from sleep.
bool spin_until(const auto& done) {
  constexpr std::chrono::microseconds patience(40);
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

}  // namespace troupe::actors
