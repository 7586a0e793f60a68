#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace troupe::cli {

/// As `std::latch`. That one can miss its last count and wait for ever where g++ 12 has no futex, as on Windows.
class Latch {
public:
  explicit Latch(std::size_t count) : count_(count) {}

  void count_down() {
    const std::scoped_lock lock(mutex_);
    if (--count_ == 0) opened_.notify_all();
  }

  void wait() {
    std::unique_lock lock(mutex_);
    opened_.wait(lock, [this] { return count_ == 0; });
  }

private:
  std::mutex mutex_;
  std::condition_variable opened_;
  std::size_t count_;
};

}  // namespace troupe::cli
