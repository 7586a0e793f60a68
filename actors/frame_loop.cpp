#include <troupe/coroutine.hpp>
#include <troupe/frame_loop.hpp>
#include <troupe/world.hpp>

#include "actors/kept_request.hpp"
#include "actors/pump.hpp"
#include "actors/world_core.hpp"

namespace troupe {
namespace {

void prepare_to_pump(const detail::Pump& pump) {
  if (!pump.is_this_threads()) {
    throw Error(ErrorCode::WrongState,
                "only the thread that made a FrameLoop may pump or drain it; make the loop on the game's thread");
  }
  if (detail::HostScope::active()) {
    throw Error(ErrorCode::WouldDeadlock, "a binding, observer or callback must not pump a frame loop");
  }
  actors::release_kept_jobs();
}

}  // namespace

FrameLoop::FrameLoop() : pump_(std::make_shared<detail::Pump>()) { pump_->attach_to_this_thread(); }

FrameLoop::~FrameLoop() {
  if (!pump_->is_this_threads()) {
    detail::HostScope::report(detail::HostScope::reporter(),
                              "a FrameLoop was destroyed on another thread than the one that made it, so its last "
                              "pinned work ran on this one; destroy it on the game's thread");
    pump_->detach();
    pump_->attach_to_this_thread();
  }
  for (const auto& world : pump_->close()) world->stop().get();
  while (pump_->run_one()) {
  }
  pump_->drop_queued();
  for (const auto& waiter : pump_->take_waiters()) waiter->resume(false);
  pump_->detach();
}

std::size_t FrameLoop::pump(Budget budget) {
  prepare_to_pump(*pump_);
  std::size_t jobs = 0;
  pump_->work_within(budget, [&] { return pump_->run_job_or_call() && ++jobs > 0; });
  return jobs;
}

std::size_t FrameLoop::drain(const std::function<void(Event&)>& handle, Budget budget) {
  prepare_to_pump(*pump_);
  std::size_t events = 0;
  // The two take turns, so that a stream of one cannot starve the other.
  pump_->work_within(budget, [&] {
    const bool pumped = pump_->run_job_or_call();
    auto queued = pump_->next_event();
    if (!queued) return pumped;
    std::optional<Event> event = queued->world->backlog.deliver(*queued, *pump_);
    if (!event) return pump_->put_back(std::move(*queued)), true;
    ++events;
    handle(*event);
    return true;
  });
  return events;
}

std::size_t FrameLoop::queued_events() const { return pump_->queued_events(); }

}  // namespace troupe
