#pragma once

// What a thread does while it waits for an answer.

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <unordered_set>
#include <vector>

#include "actors/backlog.hpp"

namespace troupe::detail {

class Suspension;

/// Work that only one thread runs, so that thread must run it while it waits.
class ThreadWork {
public:
  /// Returns false if there was nothing to do.
  virtual bool run_one() = 0;
  /// No other thread can make progress for it, so a wait with nothing left to do would never end.
  [[nodiscard]] virtual bool self_contained() const { return false; }

protected:
  ~ThreadWork() = default;
};

/// One thread's work, and the means to wake it.
class Waker {
public:
  static const std::shared_ptr<Waker>& of_this_thread();

  /// Any thread may call it. It ends the current or the next `sleep`.
  void signal();
  void sleep(std::optional<std::chrono::steady_clock::time_point> deadline);

  bool run_work();

  std::vector<ThreadWork*> work;

private:
  std::mutex mutex_;
  std::condition_variable signalled_;
  bool pending_ = false;
};

/// The queues behind a `FrameLoop`. Any thread may add to them.
class Pump final : public ThreadWork, public std::enable_shared_from_this<Pump> {
public:
  using Clock = std::chrono::steady_clock;
  /// While a copy exists, workers have something of this loop's that may come back to it.
  using Expectation = std::shared_ptr<const void>;
  using Waiters = std::unordered_set<std::shared_ptr<Suspension>>;

  /// Has this thread run its jobs whenever it waits, until `detach`.
  void attach_to_this_thread();
  void detach();
  [[nodiscard]] bool is_this_threads() const;

  void post(std::function<void()> job);
  bool run_one() override;

  // Only `pump` and `drain` take these. Nothing waits for them, so a wait need not. A `post` that throws has not moved.
  void post(actors::QueuedEvent&& event);
  void post(actors::QueuedCall&& call);
  /// It gives nothing while the oldest is of a world whose outbox is paused.
  std::optional<actors::QueuedEvent> next_event();
  void put_back(actors::QueuedEvent&& event);
  /// The two take turns, so that a stream of one cannot starve the other.
  bool run_job_or_call();
  /// Forgets the events and calls, since what they would reach may have been destroyed before the loop.
  void drop_queued();
  [[nodiscard]] std::size_t queued_events();

  // Only on its own thread.

  /// Calls `work` until the budget is spent, or until it finds nothing to do and nothing is expected.
  void work_within(std::chrono::nanoseconds budget, const std::function<bool()>& work);
  /// Whether the job that is running may go on to more of the host's code.
  [[nodiscard]] bool has_time() const { return !deadline_ || Clock::now() < *deadline_; }
  Expectation expect();

  /// Notes a world that needs this pump. Throws `Gone` if its loop has been destroyed.
  void serve(const std::shared_ptr<actors::WorldCore>& world);
  /// Takes no more worlds, and gives those that it has.
  std::vector<std::shared_ptr<actors::WorldCore>> close();

  // The coroutines that are to resume here. None is added once it is closed.
  bool add_waiter(std::shared_ptr<Suspension> waiter);
  void remove_waiter(const std::shared_ptr<Suspension>& waiter);
  Waiters take_waiters();

private:
  /// Returns false if no job has come, and none is worth waiting for.
  bool await_job();

  std::atomic<std::thread::id> thread_;
  std::mutex mutex_;
  std::shared_ptr<Waker> owner_;
  Waiters waiters_;
  std::deque<std::function<void()>> jobs_;
  std::deque<actors::QueuedEvent> events_;
  std::deque<actors::QueuedCall> calls_;
  std::vector<std::weak_ptr<actors::WorldCore>> worlds_;
  bool closed_ = false;

  // Its own thread's.
  bool calls_first_ = false;
  std::optional<Clock::time_point> deadline_;
  std::weak_ptr<const void> expected_;
};

}  // namespace troupe::detail
