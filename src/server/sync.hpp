#pragma once

// How the loop's tasks wait for each other.

#include <cstddef>
#include <list>
#include <memory>
#include <vector>

#include "loop.hpp"

namespace troupe::server {

/// Awaiting `wait` suspends until the next `notify`.
class Signal {
public:
  Task<> wait();
  /// The tasks resume in the order that they came, after the caller has suspended.
  void notify();
  /// Only the task that has waited longest, if there is one.
  void notify_one();
  [[nodiscard]] std::size_t waiting() const { return waiters_.size(); }

private:
  std::list<Waiter> waiters_;
};

/// Lets tasks take turns, in the order that they asked.
class Mutex {
  struct Unlock {
    void operator()(Mutex* mutex) const;
  };

public:
  using Lock = std::unique_ptr<Mutex, Unlock>;

  /// It does not suspend if the mutex is free.
  Task<Lock> lock();
  [[nodiscard]] bool held() const { return held_; }
  [[nodiscard]] std::size_t waiting() const { return freed_.waiting(); }

private:
  Signal freed_;
  bool held_ = false;
};

/// Runs tasks side by side. Once all have ended, it throws the first error that any did.
Task<> run_together(Loop& loop, std::vector<Task<>> tasks);

}  // namespace troupe::server
