#include "actors/run_queue.hpp"

#include <algorithm>
#include <utility>

#include "vm/prefetch.hpp"

namespace troupe::actors {

/// The lock is held for nanoseconds, so trying again is far cheaper than sleeping on it.
std::unique_lock<std::mutex> RunQueue::lock() {
  std::unique_lock guard(mutex_, std::try_to_lock);
  if (!guard && !spin_until([&] { return guard.try_lock(); })) guard.lock();
  return guard;
}

void RunQueue::add(const Job& job) {
  lanes_[static_cast<std::size_t>(job.lane)].push_back(job);
  size_.store(size_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

std::optional<RunQueue::Job> RunQueue::take_new_work() {
  auto& [in_flight, writers, readers] = lanes_;
  auto& lane = !writers.empty() && (readers.empty() || ++new_jobs_taken_ % 5 == 0) ? writers : readers;
  if (lane.empty()) return std::nullopt;
  const Job job = lane.front();
  lane.pop_front();
  return job;
}

/// There must be a job somewhere. `fetch` becomes the job that this worker is to run after it, if that is news.
void* RunQueue::take(std::size_t worker, Job& fetch) {
  const std::size_t waiting = size_.load(std::memory_order_relaxed);
  size_.store(waiting - 1, std::memory_order_relaxed);
  std::deque<Job>& in_flight = lanes_[static_cast<std::size_t>(Lane::InFlight)];
  if (!in_flight.empty() && (in_flight.size() == waiting || ++jobs_taken_ % 4 != 0)) {
    void* actor = in_flight.front().actor;
    in_flight.pop_front();
    return actor;
  }
  std::optional<Job>& next = up_next_[worker];
  std::optional<Job> job = next ? std::exchange(next, std::nullopt) : take_new_work();
  if (!job) job.swap(*std::ranges::find_if(up_next_, [](const auto& reserved) { return reserved.has_value(); }));
  if (waiting > 2 * up_next_.size()) next = take_new_work();
  if (next) fetch = *next;
  return job->actor;
}

void RunQueue::wake_another() {
  if (size_.load(std::memory_order_relaxed) > 0 && sleepers_ > 0 && !spinning_) wake_.notify_one();
}

void RunQueue::push(const Job& job) {
  const auto guard = lock();
  add(job);
  wake_another();
}

void* RunQueue::exchange(std::size_t worker, const std::optional<Job>& held) {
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
  Job fetch;
  void* actor = take(worker, fetch);
  wake_another();
  guard.unlock();
  for (const void* object : fetch.needs) {
    if (object != nullptr) vm::prefetch(object, 384);
  }
  return actor;
}

void* RunQueue::try_pop() {
  const auto guard = lock();
  Job unused;
  return size_ > 0 ? take(0, unused) : nullptr;
}

}  // namespace troupe::actors
