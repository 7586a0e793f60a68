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

/// A runtime's runnable actors. Each worker has lanes of its own, so that busy workers share no memory and
/// a flow stays in one core's cache. A worker takes jobs over from another when it has none, or when the
/// other has been stuck in one job.
class RunQueue {
public:
  struct Job {
    void* actor = nullptr;
    /// Memory that the job will need. With thousands of flows it has left the cache by the time its turn comes.
    std::array<const void*, 3> needs = {};
    Lane lane = Lane::Readers;
  };

  explicit RunQueue(std::size_t workers) : workers_(workers) {}

  /// From any other thread.
  void push(const Job& job) { push(next_worker_.fetch_add(1, std::memory_order_relaxed) / 16 % workers_.size(), job); }
  void push(std::size_t worker, const Job& job);

  /// Adds `held` and takes the worker's next job. It spins briefly, then sleeps, until there is one.
  void* exchange(std::size_t worker, std::optional<Job> held);

  /// For shutting down: null when there is none.
  void* try_pop();

private:
  struct alignas(128) Worker {
    void add(const Job& job);
    /// Null if it has no job.
    void* take();

    std::mutex mutex;
    std::atomic<std::size_t> size{0};  // These two are written under the lock, and read without it.
    std::atomic<std::uint32_t> taken{0};
    std::uint32_t new_work_taken = 0;
    std::array<std::deque<Job>, 3> lanes;
    // Its own thread's: the worker that it last looked at, and how many jobs that had taken.
    std::size_t watched = 0;
    std::uint32_t watched_taken = 0;
  };

  static void take_over(Worker& self, Worker& other);
  void relieve_stuck(Worker& self);
  void wait_for_work();
  void wake_another();

  std::vector<Worker> workers_;
  std::atomic<std::size_t> next_worker_{0};
  alignas(128) std::atomic<std::uint32_t> sleepers_{0};
  std::atomic<bool> spinning_{false};
  std::mutex sleep_mutex_;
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
