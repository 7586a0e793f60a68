#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>

#include <troupe/binding.hpp>
#include <troupe/events.hpp>

namespace troupe {

/// A game thread's place in Troupe: it runs what is pinned to that thread, and queues the events of
/// worlds built with `events_to`. Only the thread that made it may destroy it, or pump it: on any other, `pump` and
/// `drain` throw `WrongState`.
///
/// Pinned work runs only inside `pump` and `drain`, and while that thread blocks on a future or destroys
/// a runtime, so no blocking call from it deadlocks. Destroying the loop stops the worlds that use it.
class FrameLoop {
public:
  using Budget = std::chrono::nanoseconds;

  FrameLoop();
  FrameLoop(const FrameLoop&) = delete;
  FrameLoop& operator=(const FrameLoop&) = delete;
  ~FrameLoop();

  /// Runs pinned work until there is none or the budget is spent. Returns how many messages that was. If it has
  /// passed work to a worker that may lead to more, it waits for that within the budget, for at most 2 ms at a time.
  std::size_t pump(Budget budget = Budget::max());

  /// As `pump`, and gives `handle` the queued events, oldest first. It stops at the first message or event
  /// to end past the budget, and the rest wait. Returns the number of events. `handle` may block on futures.
  std::size_t drain(const std::function<void(Event&)>& handle, Budget budget = Budget::max());

  [[nodiscard]] std::size_t queued_events() const;

  friend Pinned pinned_to(const FrameLoop& loop) { return {loop.pump_}; }

private:
  std::shared_ptr<detail::Pump> pump_;
};

Pinned pinned_to(const FrameLoop& loop);

}  // namespace troupe
