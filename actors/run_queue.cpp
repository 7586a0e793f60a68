#include "actors/run_queue.hpp"

#include <algorithm>
#include <utility>

#include "vm/prefetch.hpp"

namespace troupe::actors {
namespace {

/// A worker's lock is held for nanoseconds, so trying again is far cheaper than sleeping on it.
std::unique_lock<std::mutex> lock_eagerly(std::mutex& mutex) {
  std::unique_lock guard(mutex, std::try_to_lock);
  if (!guard && !spin_until([&] { return guard.try_lock(); })) guard.lock();
  return guard;
}

}  // namespace

void RunQueue::Worker::add(const Job& job) {
  lanes[static_cast<std::size_t>(job.lane)].push_back(job);
  ++size;
}

void* RunQueue::Worker::take() {
  if (size.load(std::memory_order_relaxed) == 0) return nullptr;
  const std::uint32_t turn = taken.load(std::memory_order_relaxed) + 1;
  taken.store(turn, std::memory_order_relaxed);
  size.store(size.load(std::memory_order_relaxed) - 1, std::memory_order_relaxed);
  auto& [in_flight, writers, readers] = lanes;
  std::deque<Job>* lane = &in_flight;
  if (!(writers.empty() && readers.empty()) && (in_flight.empty() || turn % 4 == 0)) {
    lane = !writers.empty() && (readers.empty() || ++new_work_taken % 5 == 0) ? &writers : &readers;
  }
  void* actor = lane->front().actor;
  lane->pop_front();
  if (lane != &in_flight && !lane->empty()) {
    for (const void* object : lane->front().needs) {
      if (object != nullptr) vm::prefetch(object, 320);
    }
  }
  return actor;
}

void RunQueue::push(std::size_t worker, const Job& job) {
  {
    const auto guard = lock_eagerly(workers_[worker].mutex);
    workers_[worker].add(job);
  }
  wake_another();
}

// A sleeper counts itself before it looks at the sizes, and a job is counted before this looks at the
// sleepers, so one always sees the other.
void RunQueue::wake_another() {
  if (sleepers_ == 0 || spinning_) return;
  const std::scoped_lock guard(sleep_mutex_);
  wake_.notify_one();
}

void RunQueue::take_over(Worker& self, Worker& other) {
  constexpr std::size_t most = 256;
  if (&self == &other || other.size == 0) return;
  const auto first = lock_eagerly(std::min(&self, &other)->mutex);
  const auto second = lock_eagerly(std::max(&self, &other)->mutex);
  for (std::deque<Job>& lane : other.lanes) {
    for (std::size_t count = std::min(most, (lane.size() + 1) / 2); count > 0; --count) {
      self.add(lane.front());
      lane.pop_front();
      --other.size;
    }
  }
}

void RunQueue::relieve_stuck(Worker& self) {
  if (workers_[self.watched].taken.load(std::memory_order_relaxed) == self.watched_taken)
    take_over(self, workers_[self.watched]);
  do {
    self.watched = (self.watched + 1) % workers_.size();
  } while (&workers_[self.watched] == &self && workers_.size() > 1);
  self.watched_taken = workers_[self.watched].taken.load(std::memory_order_relaxed);
}

void RunQueue::wait_for_work() {
  const auto has_work = [&] {
    return std::ranges::any_of(workers_, [](const Worker& worker) { return worker.size > 0; });
  };
  if (!spinning_.exchange(true)) {
    const bool seen = spin_until(has_work);
    spinning_ = false;
    if (seen) return;
  }
  std::unique_lock guard(sleep_mutex_);
  ++sleepers_;
  wake_.wait(guard, has_work);
  --sleepers_;
}

void* RunQueue::exchange(std::size_t worker, std::optional<Job> held) {
  Worker& self = workers_[worker];
  if (self.taken.load(std::memory_order_relaxed) % 64 == 0) relieve_stuck(self);
  for (bool waited = false;; waited = true) {
    auto guard = lock_eagerly(self.mutex);
    if (held) self.add(*std::exchange(held, std::nullopt));
    void* actor = self.take();
    guard.unlock();
    if (actor != nullptr) {
      // Jobs that came while it was spinning woke nobody.
      const auto is_loaded = [](const Worker& other) { return other.size > 0; };
      if (waited ? std::ranges::any_of(workers_, is_loaded) : is_loaded(self)) wake_another();
      return actor;
    }
    for (std::size_t offset = 1; offset < workers_.size() && self.size == 0; ++offset) {
      take_over(self, workers_[(worker + offset) % workers_.size()]);
    }
    if (self.size == 0) wait_for_work();
  }
}

void* RunQueue::try_pop() {
  for (Worker& worker : workers_) {
    const std::scoped_lock guard(worker.mutex);
    if (void* actor = worker.take()) return actor;
  }
  return nullptr;
}

}  // namespace troupe::actors
