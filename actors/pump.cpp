#include "actors/pump.hpp"

#include <algorithm>

#include <troupe/future.hpp>

#include "actors/run_queue.hpp"
#include "core/host_calls.hpp"
#include "core/insist.hpp"

namespace troupe::detail {
namespace {

template <class T>
std::optional<T> take_first(std::mutex& mutex, std::deque<T>& queue) {
  const std::scoped_lock lock(mutex);
  if (queue.empty()) return std::nullopt;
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
  const std::shared_ptr<Waker> owner = owner_;
  {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(std::move(job));
  }
  owner->signal();
}

void Pump::post(QueuedEvent event) {
  const std::scoped_lock lock(mutex_);
  events_.push_back(std::move(event));
}

bool Pump::run_one() {
  const auto job = take_first(mutex_, jobs_);
  if (job) (*job)();
  return job.has_value();
}

std::optional<Pump::QueuedEvent> Pump::next_event() { return take_first(mutex_, events_); }

std::size_t Pump::queued_events() {
  const std::scoped_lock lock(mutex_);
  return events_.size();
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

bool Rendezvous::wait(std::optional<std::chrono::nanoseconds> timeout) {
  if (HostScope::active()) {
    throw Error(ErrorCode::WouldDeadlock, "a binding, observer or callback must not block on a future; use then()");
  }
  using Clock = std::chrono::steady_clock;
  const std::shared_ptr<Waker>& waker = Waker::of_this_thread();
  std::optional<Clock::time_point> deadline;
  if (timeout) deadline = Clock::now() + std::min<std::chrono::nanoseconds>(*timeout, std::chrono::years(1));
  while (!ready()) {
    if (deadline && Clock::now() >= *deadline) return false;
    if (waker->run_work()) continue;
    if (std::ranges::any_of(waker->work, &ThreadWork::self_contained)) {
      if (timeout) return false;
      throw Error(ErrorCode::WouldDeadlock, "no actor has anything left to do, so this answer will never come");
    }
    if (actors::spin_until([&] { return ready() || waker->run_work(); })) continue;
    waker_ = waker;
    Phase phase = Phase::Open;
    if (!phase_.compare_exchange_strong(phase, Phase::Waiting)) break;
    waker->sleep(deadline);
    phase = Phase::Waiting;
    phase_.compare_exchange_strong(phase, Phase::Open);
  }
  return true;
}

void Rendezvous::wake() { waker_->signal(); }

void throw_no_answer() { throw Error(ErrorCode::WrongState, "this future's answer has already been taken"); }

std::exception_ptr gone_error() {
  return std::make_exception_ptr(Error(ErrorCode::Gone, "the flow has been despawned, or its world has stopped"));
}

std::exception_ptr current_error() {
  try {
    throw;
  } catch (const Error&) {
    return std::current_exception();
  } catch (const std::bad_alloc&) {
    return insist([] { return std::make_exception_ptr(Error(ErrorCode::Limit, "out of memory")); });
  } catch (...) {
    return insist([] {
      return std::make_exception_ptr(
          Error(ErrorCode::InvalidArgument, "the host's function threw: " + current_exception_message()));
    });
  }
}

}  // namespace troupe::detail
