#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "actors/affinity.hpp"
#include "vm/prefetch.hpp"

namespace troupe::actors {

/// Where an actor with a new message waits for a worker. While a step has the world, other writers queue,
/// so its messages must not wait behind every runnable flow; nor must a few writers among many readers.
enum class Lane : std::uint8_t {
  InFlight,  ///< Work that has begun: three jobs in four, when others wait too.
  Writers,   ///< New steps of flows whose last step took the world: one new step in five.
  Readers,   ///< Other new work.
};

/// A runtime's runnable actors. Each worker has lanes of its own, so that busy workers share no memory and
/// a flow stays in one core's cache.
///
/// A worker keeps its work in flight, and the jobs of one contended world (see `Affinity`). Its other jobs are
/// stealable, and any idle worker takes them; if they are another contended world's, that world's affinity moves to it.
/// Kept jobs move only when their worker is getting through them slowly.
class RunQueue {
public:
  struct Job {
    void* actor = nullptr;
    /// Memory that the job will need. With thousands of flows it has left the cache by the time that it runs.
    vm::Needs needs = {};
    Lane lane = Lane::Readers;
    Affinity* affinity = nullptr;
  };

  explicit RunQueue(std::size_t workers) : workers_(workers) {}

  /// From any other thread.
  void push(const Job& job);
  /// From the worker's own thread.
  void push(std::size_t worker, const Job& job);
  /// The worker's job has gone on to another message.
  void note_progress(std::size_t worker) { workers_[worker].advance(); }

  /// A thread has kept a job back, as kept_request.hpp describes. A worker will take it unless that thread does.
  void watch_kept_jobs() {
    if (!watching_) start_watching();
  }

  /// Adds `held` and takes the worker's next job. It spins briefly, then sleeps, until there is one.
  /// Once the queue is closed, it gives null instead of waiting.
  void* exchange(std::size_t worker, std::optional<Job> held);

  void close();
  /// For the jobs that are left when the workers have gone: null when there is none.
  void* try_pop();

private:
  using Clock = std::chrono::steady_clock;
  using Jobs = std::deque<Job>;

  struct NewWork {
    [[nodiscard]] bool empty() const { return writers.empty() && readers.empty(); }

    Jobs writers;
    Jobs readers;
  };

  struct Worker {
    // These need the lock.
    void add(const Job& job);
    void drop_first(Jobs& lane);
    /// Null if it has no job.
    void* take();
    Jobs& next_lane();

    void advance() { progress.store(progress.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed); }
    [[nodiscard]] bool offers_work() const { return has_stealable || (idle && size > 0); }

    // What idle workers poll. It seldom changes, and so stays in their caches.
    alignas(128) std::atomic<bool> has_stealable{false};
    std::atomic<bool> idle{false};

    alignas(128) std::mutex mutex;
    std::atomic<std::size_t> size{0};
    std::atomic<std::uint32_t> progress{0};  // Counts the messages that it has begun.
    std::uint32_t jobs_taken = 0;
    std::uint32_t new_jobs_taken = 0;
    Jobs in_flight;
    NewWork kept;
    NewWork stealable;
    const Affinity* kept_for = nullptr;

    // Its own thread's: the worker that it last looked at, and what it saw when.
    std::size_t watched = 0;
    std::uint32_t watched_progress = 0;
    Clock::time_point watched_since;
    std::uint32_t jobs_run = 0;
  };

  /// How far an idle worker reaches into another's lanes. Each includes those before it.
  enum class Reach : std::uint8_t { Stealable, InFlight, Everything };

  Worker& worker_for(const Job& job, std::size_t otherwise);
  void steal(Worker& self, Worker& other, Reach reach);
  void watch_next(Worker& self);
  void steal_if_slow(Worker& self);
  void steal_if_stuck(Worker& self);
  void find_work(Worker& self);
  [[nodiscard]] bool is_work_offered() const;
  void sleep();
  void start_watching();
  void take_forgotten(Worker& self);
  void wake_another(bool for_stealable_job);

  std::vector<Worker> workers_;
  std::atomic<std::size_t> next_worker_{0};
  alignas(128) std::atomic<std::uint32_t> sleepers_{0};
  std::atomic<std::uint32_t> timed_sleepers_{0};  // Sleepers that will soon look at the kept jobs again by themselves.
  std::atomic<bool> spinning_{false};
  std::atomic<bool> closed_{false};  // It is set under `sleep_mutex_`.
  std::mutex sleep_mutex_;
  std::condition_variable wake_;

  alignas(128) std::atomic<bool> watching_{false};  // Some worker will soon look for jobs that threads have kept.
  alignas(128) std::mutex watch_mutex_;
  std::vector<std::vector<std::uint64_t>> kept_tickets_;
  std::atomic<Clock::time_point> looked_at_{};
};

/// Waits up to some tens of microseconds for `done`, since a thread takes about that long to wake from sleep.
bool spin_until(const auto& done, std::chrono::microseconds patience = std::chrono::microseconds(40)) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

}  // namespace troupe::actors
