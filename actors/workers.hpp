#pragma once

#include <cstddef>
#include <functional>
#include <thread>
#include <vector>

#include "actors/run_queue.hpp"

namespace troupe::actors {

/// A runtime's own threads, which take their jobs from a `RunQueue`.
///
/// A worker holds back the last job that it scheduled until its own job is over. A chain of messages then
/// stays on one core and wakes nobody, and each job costs one lock.
class Workers {
public:
  using Run = std::function<void(void*, std::size_t)>;

  explicit Workers(std::size_t count) : count_(count), queue_(count) {}

  /// `run` is given each job's actor, and the most messages that it may take. Throws `std::system_error` if a thread
  /// will not start; `stop` must still follow.
  void start(Run run);
  /// Returns when every job has run and the threads have ended.
  void stop();

  // Any thread may call these. `push` never holds the job back.
  void schedule(const RunQueue::Job& job);
  void push(const RunQueue::Job& job) { queue_.push(job); }
  void run_one_message(void* actor) { run_(actor, 1); }
  [[nodiscard]] RunQueue& queue() { return queue_; }

  // These do nothing on a thread that is no worker.
  static void release_held();
  /// The running actor goes on to another message, so what it has scheduled should not wait for it.
  static void note_next_message();

private:
  void work(std::size_t worker);

  std::size_t count_;
  RunQueue queue_;
  Run run_;
  std::vector<std::thread> threads_;
};

}  // namespace troupe::actors
