#include "actors/run_queue.hpp"

namespace troupe::actors {

/// The lock is held for nanoseconds, so trying again is far cheaper than sleeping on it.
std::unique_lock<std::mutex> RunQueue::lock() {
  std::unique_lock guard(mutex_, std::try_to_lock);
  if (!guard && !spin_until([&] { return guard.try_lock(); })) guard.lock();
  return guard;
}

void RunQueue::add(Job job) {
  lanes_[static_cast<std::size_t>(job.lane)].push_back(job.actor);
  size_.store(size_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

void* RunQueue::take() {
  auto& [in_flight, writers, readers] = lanes_;
  const bool new_work = in_flight.empty() || (++jobs_taken_ % 4 == 0 && !(writers.empty() && readers.empty()));
  auto& lane = !new_work                                                             ? in_flight
               : !writers.empty() && (readers.empty() || ++new_jobs_taken_ % 5 == 0) ? writers
                                                                                     : readers;
  void* actor = lane.front();
  lane.pop_front();
  size_.store(size_.load(std::memory_order_relaxed) - 1, std::memory_order_relaxed);
  if (!lane.empty()) {
    // With thousands of flows, the next one has long left the cache.
    for (const int offset : {-320, -256, -64, 0, 64})
      __builtin_prefetch(static_cast<const char*>(lane.front()) + offset);
  }
  return actor;
}

void RunQueue::wake_another() {
  if (size_.load(std::memory_order_relaxed) > 0 && sleepers_ > 0 && !spinning_) wake_.notify_one();
}

void RunQueue::push(Job job) {
  const auto guard = lock();
  add(job);
  wake_another();
}

void* RunQueue::exchange(std::optional<Job> held) {
  const auto has_work = [&] { return size_.load(std::memory_order_relaxed) > 0; };
  auto guard = lock();
  if (held) add(*held);
  while (!has_work()) {
    if (!spinning_) {
      spinning_ = true;
      guard.unlock();
      const bool seen = spin_until(has_work);
      guard = lock();
      spinning_ = false;
      if (seen || has_work()) continue;
    }
    ++sleepers_;
    wake_.wait(guard);
    --sleepers_;
  }
  void* actor = take();
  wake_another();
  return actor;
}

void* RunQueue::try_pop() {
  const auto guard = lock();
  return size_ > 0 ? take() : nullptr;
}

}  // namespace troupe::actors
