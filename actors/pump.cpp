#include "actors/pump.hpp"

#include <algorithm>

#include <troupe/error.hpp>

#include "actors/run_queue.hpp"
#include "actors/world_core.hpp"
#include "core/insist.hpp"
#include "core/on_last_release.hpp"

namespace troupe::detail {
namespace {

template <class T>
std::optional<T> take_first(std::mutex& mutex, std::deque<T>& queue) {
  const std::scoped_lock lock(mutex);
  if (queue.empty()) return std::nullopt;
  if constexpr (requires { queue.front().world; }) {
    if (queue.front().world->outbox.paused()) return std::nullopt;
  }
  std::optional<T> first(std::move(queue.front()));
  queue.pop_front();
  return first;
}

}  // namespace

const std::shared_ptr<Waker>& Waker::of_this_thread() {
  thread_local const auto waker = std::make_shared<Waker>();
  return waker;
}

void Waker::signal() {
  const std::scoped_lock lock(mutex_);
  pending_ = true;
  signalled_.notify_one();
}

void Waker::sleep(std::optional<std::chrono::steady_clock::time_point> deadline) {
  std::unique_lock lock(mutex_);
  const auto take_signal = [&] { return std::exchange(pending_, false); };
  if (deadline)
    signalled_.wait_until(lock, *deadline, take_signal);
  else
    signalled_.wait(lock, take_signal);
}

bool Waker::run_work() { return std::ranges::any_of(work, &ThreadWork::run_one); }

void Pump::post(std::function<void()> job) {
  // The job may run, and end the actor that owns this pump, before the signal is given.
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Waker> owner = owner_;
  insist([&] { jobs_.push_back(std::move(job)); });
  lock.unlock();
  owner->signal();
}

void Pump::post(actors::QueuedCall&& call) {
  const std::scoped_lock lock(mutex_);
  calls_.push_back(std::move(call));
}

void Pump::post(actors::QueuedEvent&& event) {
  const std::scoped_lock lock(mutex_);
  events_.push_back(std::move(event));
}

bool Pump::run_one() {
  const auto job = take_first(mutex_, jobs_);
  if (job) (*job)();
  return job.has_value();
}

std::optional<actors::QueuedEvent> Pump::next_event() { return take_first(mutex_, events_); }

bool Pump::run_job_or_call() {
  const auto run_call = [&] {
    const auto call = take_first(mutex_, calls_);
    if (call) call->world->backlog.deliver(*call, *this);
    return call.has_value();
  };
  calls_first_ = !calls_first_;
  return calls_first_ ? run_call() || run_one() : run_one() || run_call();
}

void Pump::drop_queued() {
  // Its worlds have stopped, so nothing else is using these. An async call in an outbox holds its own world.
  for (const actors::QueuedCall& call : calls_) call.world->outbox.withdraw_all();
  calls_.clear();
  events_.clear();
}

void Pump::put_back(actors::QueuedEvent&& event) {
  const std::scoped_lock lock(mutex_);
  insist([&] { events_.push_front(std::move(event)); });
}

std::size_t Pump::queued_events() {
  const std::scoped_lock lock(mutex_);
  return events_.size();
}

void Pump::work_within(std::chrono::nanoseconds budget, const std::function<bool()>& work) {
  // A handler may drain again, or throw.
  const auto restore = [outer = deadline_](Pump* self) { self->deadline_ = outer; };
  const std::unique_ptr<Pump, decltype(restore)> scope(this, restore);
  deadline_ = budget < std::chrono::years(1) ? std::optional(Clock::now() + budget) : std::nullopt;
  expected_.reset();
  for (bool worked = work(); has_time() && (worked || await_job());) worked = work();
}

Pump::Expectation Pump::expect() {
  Expectation expectation = expected_.lock();
  if (expectation) return expectation;
  expectation = on_last_release([waker = owner_] { waker->signal(); });
  expected_ = expectation;
  return expectation;
}

bool Pump::await_job() {
  if (expected_.expired() || std::ranges::any_of(owner_->work, &ThreadWork::self_contained)) return false;
  // Even with no budget there must be an end, since a worker may be waiting for a lock that this thread holds.
  constexpr std::chrono::milliseconds patience(2);
  const Clock::time_point deadline = std::min(Clock::now() + patience, deadline_.value_or(Clock::time_point::max()));
  const auto has_job = [&] {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    return lock && !jobs_.empty();
  };
  while (!expected_.expired() && Clock::now() < deadline) {
    if (actors::spin_until([&] { return has_job() || expected_.expired(); })) break;
    owner_->sleep(deadline);
  }
  const std::scoped_lock lock(mutex_);
  return !jobs_.empty();
}

void Pump::serve(const std::shared_ptr<actors::WorldCore>& world) {
  const std::scoped_lock lock(mutex_);
  if (closed_) throw Error(ErrorCode::Gone, "the world is pinned to a FrameLoop that has been destroyed");
  if (worlds_.size() == worlds_.capacity()) std::erase_if(worlds_, [](const auto& known) { return known.expired(); });
  worlds_.push_back(world);
}

std::vector<std::shared_ptr<actors::WorldCore>> Pump::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  std::vector<std::shared_ptr<actors::WorldCore>> alive;
  for (const auto& known : worlds_) {
    if (auto world = known.lock()) alive.push_back(std::move(world));
  }
  return alive;
}

bool Pump::is_this_threads() const { return thread_ == std::this_thread::get_id(); }

void Pump::attach_to_this_thread() {
  const std::shared_ptr<Waker>& waker = Waker::of_this_thread();
  waker->work.push_back(this);
  const std::scoped_lock lock(mutex_);
  owner_ = waker;
  thread_ = std::this_thread::get_id();
}

void Pump::detach() { std::erase(owner_->work, this); }

bool Pump::add_waiter(std::shared_ptr<Suspension> waiter) {
  const std::scoped_lock lock(mutex_);
  if (!closed_) waiters_.insert(std::move(waiter));
  return !closed_;
}

void Pump::remove_waiter(const std::shared_ptr<Suspension>& waiter) {
  const std::scoped_lock lock(mutex_);
  waiters_.erase(waiter);
}

Pump::Waiters Pump::take_waiters() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(waiters_, {});
}

}  // namespace troupe::detail
