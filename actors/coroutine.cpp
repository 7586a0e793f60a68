#include <troupe/coroutine.hpp>

#include "actors/pump.hpp"

namespace troupe::detail {
namespace {

[[noreturn]] void throw_loop_gone() {
  throw Error(ErrorCode::Gone, "the FrameLoop that the coroutine was to resume on has been destroyed");
}

}  // namespace

std::shared_ptr<Pump> pump_of_this_thread() {
  std::shared_ptr<Pump> newest;
  for (ThreadWork* work : Waker::of_this_thread()->work) {
    if (auto* pump = dynamic_cast<Pump*>(work)) newest = pump->shared_from_this();
  }
  return newest;
}

bool Suspension::may_stay() const {
  const std::shared_ptr<Pump> pump = pump_.lock();
  return !pinned_ || (pump && pump->is_this_threads());
}

void Suspension::begin(std::coroutine_handle<> coroutine) {
  // The loop may be destroyed, and resume the coroutine, as soon as it knows of it.
  const std::shared_ptr<Suspension> self = shared_from_this();
  coroutine_ = coroutine.address();
  if (!pinned_) return;
  const std::shared_ptr<Pump> pump = pump_.lock();
  if (!pump || !pump->add_waiter(self)) throw_loop_gone();
}

void Suspension::answer() {
  if (!pinned_) return resume(true);
  const std::shared_ptr<Pump> pump = pump_.lock();
  if (!pump) return;
  pump->post([self = shared_from_this(), loop = pump.get()] {
    loop->remove_waiter(self);
    self->resume(true);
  });
}

void Suspension::resume(bool answered) {
  void* coroutine = coroutine_.exchange(nullptr);
  if (coroutine == nullptr) return;
  abandoned_ = !answered;
  try {
    std::coroutine_handle<>::from_address(coroutine).resume();
  } catch (...) {  // The host's own type of coroutine may let an exception out.
    HostScope::report_exception();
  }
}

void Suspension::require_answer() const {
  if (abandoned_) throw_loop_gone();
}

}  // namespace troupe::detail
