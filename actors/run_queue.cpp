#include "actors/run_queue.hpp"

#include <algorithm>
#include <utility>

#include "actors/kept_request.hpp"
#include "core/insist.hpp"

namespace troupe::actors {
namespace {

/// Messages that take this long each are worth sharing with an idle worker, even if they then meet at one world.
constexpr std::chrono::microseconds slow_message(8);
/// How long kept jobs can wait behind a long one before another worker notices.
constexpr std::chrono::microseconds short_sleep(500);

/// A worker's lock is held for nanoseconds, so trying again is far cheaper than sleeping on it.
std::unique_lock<std::mutex> lock_eagerly(std::mutex& mutex) {
  std::unique_lock guard(mutex, std::try_to_lock);
  if (!guard && !spin_until([&] { return guard.try_lock(); })) guard.lock();
  return guard;
}

}  // namespace

void RunQueue::Worker::add(const Job& job) {
  if (job.lane == Lane::InFlight) {
    detail::insist([&] { in_flight.push_back(job); });
  } else {
    if (kept.empty()) kept_for = job.affinity;
    NewWork& work = job.affinity != nullptr && job.affinity == kept_for ? kept : stealable;
    detail::insist([&] { (job.lane == Lane::Writers ? work.writers : work.readers).push_back(job); });
    if (&work == &stealable && !has_stealable.load(std::memory_order_relaxed)) has_stealable = true;
  }
  ++size;
}

void RunQueue::Worker::drop_first(Jobs& lane) {
  lane.pop_front();
  size.store(size.load(std::memory_order_relaxed) - 1, std::memory_order_relaxed);
  if (stealable.empty() && has_stealable.load(std::memory_order_relaxed)) has_stealable = false;
}

RunQueue::Jobs& RunQueue::Worker::next_lane() {
  if (!in_flight.empty() && (++jobs_taken % 4 != 0 || (kept.empty() && stealable.empty()))) return in_flight;
  ++new_jobs_taken;
  NewWork& work = stealable.empty() || (!kept.empty() && new_jobs_taken % 2 == 0) ? kept : stealable;
  return work.readers.empty() || (!work.writers.empty() && new_jobs_taken % 5 == 0) ? work.writers : work.readers;
}

void* RunQueue::Worker::take() {
  if (size.load(std::memory_order_relaxed) == 0) return nullptr;
  Jobs& lane = next_lane();
  void* actor = lane.front().actor;
  drop_first(lane);
  if (&lane != &in_flight && !lane.empty()) lane.front().needs.prefetch();
  return actor;
}

RunQueue::Worker& RunQueue::worker_for(const Job& job, std::size_t otherwise) {
  const std::size_t worker = job.affinity != nullptr ? job.affinity->worker.load(std::memory_order_relaxed) : otherwise;
  return workers_[worker < workers_.size() ? worker : worker % workers_.size()];
}

void RunQueue::push(const Job& job) { push(next_worker_.fetch_add(1, std::memory_order_relaxed) / 16, job); }

void RunQueue::push(std::size_t worker, const Job& job) {
  Worker& target = worker_for(job, worker);
  {
    const auto guard = lock_eagerly(target.mutex);
    target.add(job);
  }
  wake_another(target.offers_work());
}

// A sleeper counts itself before it looks for jobs, and a job is counted before this looks at the
// sleepers, so one always sees the other.
void RunQueue::wake_another(bool for_stealable_job) {
  if (sleepers_ == 0 || spinning_ || (!for_stealable_job && timed_sleepers_ > 0)) return;
  const std::scoped_lock guard(sleep_mutex_);
  wake_.notify_one();
}

void RunQueue::start_watching() {
  watching_ = true;
  const std::scoped_lock guard(sleep_mutex_);
  wake_.notify_one();
}

void RunQueue::take_forgotten(Worker& self) {
  if (!watching_.load(std::memory_order_relaxed)) return;
  const Clock::time_point now = Clock::now();
  const auto is_due = [&] { return now - looked_at_.load(std::memory_order_relaxed) >= short_sleep / 2; };
  if (!is_due()) return;
  const std::unique_lock watch(watch_mutex_, std::try_to_lock);
  if (!watch || !is_due()) return;
  looked_at_.store(now, std::memory_order_relaxed);
  std::vector<void*> forgotten;
  if (!take_forgotten_jobs(*this, kept_tickets_, forgotten)) {
    // A thread fills its slot before it looks at the flag, so one sees the other.
    watching_ = false;
    if (take_forgotten_jobs(*this, kept_tickets_, forgotten)) start_watching();
  }
  const auto guard = lock_eagerly(self.mutex);
  for (void* actor : forgotten) self.add({actor});
}

void RunQueue::steal(Worker& self, Worker& other, Reach reach) {
  constexpr std::size_t most = 256;
  if (&self == &other || other.size == 0) return;
  const auto first = lock_eagerly(std::min(&self, &other)->mutex);
  const auto second = lock_eagerly(std::max(&self, &other)->mutex);
  const auto take_half = [&](Jobs& lane, bool moves_affinity) {
    for (std::size_t count = std::min(most, (lane.size() + 1) / 2); count > 0; --count) {
      const Job job = lane.front();
      other.drop_first(lane);
      if (moves_affinity && job.affinity != nullptr)
        job.affinity->worker.store(&self - workers_.data(), std::memory_order_relaxed);
      self.add(job);
    }
  };
  take_half(other.stealable.readers, true);
  take_half(other.stealable.writers, true);
  if (reach >= Reach::InFlight) take_half(other.in_flight, other.idle);
  if (reach < Reach::Everything) return;
  take_half(other.kept.readers, other.idle);
  take_half(other.kept.writers, other.idle);
}

void RunQueue::watch_next(Worker& self) {
  for (std::size_t tries = 0; tries < workers_.size(); ++tries) {
    self.watched = (self.watched + 1) % workers_.size();
    if (&workers_[self.watched] != &self && workers_[self.watched].size > 0) break;
  }
  self.watched_progress = workers_[self.watched].progress.load(std::memory_order_relaxed);
  self.watched_since = Clock::now();
}

void RunQueue::steal_if_slow(Worker& self) {
  Worker& other = workers_[self.watched];
  const Clock::duration watched_for = Clock::now() - self.watched_since;
  const std::uint32_t messages = other.progress.load(std::memory_order_relaxed) - self.watched_progress;
  // A page fault can fill a short look, and that is no reason to split up a contended world.
  if (messages * slow_message < watched_for)
    steal(self, other, watched_for < short_sleep ? Reach::InFlight : Reach::Everything);
}

void RunQueue::steal_if_stuck(Worker& self) {
  if (Clock::now() - self.watched_since < short_sleep) return;
  Worker& other = workers_[self.watched];
  if (other.progress.load(std::memory_order_relaxed) == self.watched_progress) steal(self, other, Reach::Everything);
  watch_next(self);
}

bool RunQueue::is_work_offered() const { return std::ranges::any_of(workers_, &Worker::offers_work); }

void RunQueue::sleep() {
  std::unique_lock guard(sleep_mutex_);
  if (closed_) return;
  ++sleepers_;
  const bool must_watch = watching_ && timed_sleepers_ == 0;
  if (!must_watch && std::ranges::all_of(workers_, [](const Worker& worker) { return worker.size == 0; })) {
    wake_.wait(guard);
  } else if (!is_work_offered()) {
    ++timed_sleepers_;
    wake_.wait_for(guard, short_sleep);
    --timed_sleepers_;
  }
  --sleepers_;
}

void RunQueue::find_work(Worker& self) {
  self.idle = true;
  while (self.size == 0 && !closed_) {
    for (Worker& other : workers_) {
      if (self.size == 0 && other.offers_work()) steal(self, other, other.idle ? Reach::Everything : Reach::Stealable);
    }
    if (self.size > 0) break;
    watch_next(self);
    if (!spinning_.exchange(true)) {
      const bool offered = spin_until([&] { return is_work_offered(); });
      spinning_ = false;
      if (offered) continue;
      steal_if_slow(self);
      if (self.size > 0) break;
    }
    sleep();
    take_forgotten(self);
    if (self.size == 0) steal_if_slow(self);
  }
  self.idle = false;
}

void* RunQueue::exchange(std::size_t worker, std::optional<Job> held) {
  Worker& self = workers_[worker];
  self.advance();
  if (++self.jobs_run % 64 == 0) steal_if_stuck(self);
  take_forgotten(self);
  if (held && &worker_for(*held, worker) != &self) push(worker, *std::exchange(held, std::nullopt));
  if (held && self.size == 0) return held->actor;

  auto guard = lock_eagerly(self.mutex);
  if (held) self.add(*held);
  void* actor = self.take();
  guard.unlock();
  if (actor != nullptr) {
    if (self.size > 0) wake_another(self.has_stealable);
    return actor;
  }
  while (actor == nullptr && !closed_) {
    find_work(self);
    guard = lock_eagerly(self.mutex);
    actor = self.take();
    guard.unlock();
  }
  // Jobs that came while it was spinning or in a short sleep woke nobody.
  if (watching_ || std::ranges::any_of(workers_, [](const Worker& other) { return other.size > 0; }))
    wake_another(is_work_offered());
  return actor;
}

void RunQueue::close() {
  const std::scoped_lock guard(sleep_mutex_);
  closed_ = true;
  wake_.notify_all();
}

void* RunQueue::try_pop() {
  for (Worker& worker : workers_) {
    const std::scoped_lock guard(worker.mutex);
    if (void* actor = worker.take()) return actor;
  }
  return nullptr;
}

}  // namespace troupe::actors
