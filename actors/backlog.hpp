#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include <troupe/error.hpp>
#include <troupe/events.hpp>

#include "core/outbox.hpp"

namespace troupe::actors {

class WorldCore;

/// An event in a loop's queue.
struct QueuedEvent {
  Event event;
  std::shared_ptr<WorldCore> world;
  std::uint32_t era;                                ///< The world's, when it happened.
  std::optional<detail::Outbox::Ticket> cues = {};  ///< Their names and arguments wait in the outbox.
  bool merged = false;                              ///< The backlog has a newer value for its variable.
};

/// Stands in a loop's queue for the oldest pinned call of a flow.
struct QueuedCall {
  std::shared_ptr<WorldCore> world;
  FlowId flow;
  bool counted;  ///< The calls of one step count once towards the bound.
};

/// What one world has waiting in `FrameLoop`s. Any thread may use it.
///
/// It is bounded by stopping the world's steps, so that nothing need be thrown away. They cannot wait for room, since
/// the loop's thread may be blocked on one, so requests are refused and wakings are put off.
class Backlog {
public:
  explicit Backlog(WorldCore& world) : world_(world) {}

  // Neither throws.
  void add(Event&& event);
  void add(detail::Pump& loop, FlowId flow, detail::Outbox::Entry&& call, bool counted);

  // On the loop's thread, for what it has taken from its queue.
  /// Gives nothing if the event must go back to the front of its queue.
  std::optional<Event> deliver(QueuedEvent& queued, const detail::Pump& loop);
  void deliver(const QueuedCall& queued, const detail::Pump& loop);
  /// Makes a flow's waiting calls ahead of their places in the queue, so that they come before something later.
  void call_all(FlowId flow, const detail::Pump& loop);

  /// Each flow has room for one turn beyond the bound, so that any number of flows can speak in one frame.
  [[nodiscard]] bool full() const { return size() > 0 && past_bound(); }
  [[nodiscard]] Error full_error() const;
  /// If it is full, has the flow woken again when it no longer is, and returns true.
  bool puts_off_waking(FlowId flow) { return full() && put_off(flow); }

private:
  using ChangeKey = std::tuple<std::uint32_t, std::string, std::optional<FlowId>>;

  static ChangeKey key_of(const QueuedEvent& queued);
  [[nodiscard]] std::size_t size() const { return std::max(events_.load(), calls_.load()); }
  [[nodiscard]] bool past_bound() const;
  bool put_off(FlowId flow);
  void wake_if_room();
  void set_cues_aside(QueuedEvent& queued, Turn& turn);
  /// Returns true if the queue has an event for this variable already, which will now give this value.
  bool merge(QueuedEvent& queued, const VariableChange& change);
  bool call_next(FlowId flow, const detail::Pump& loop);

  WorldCore& world_;
  std::atomic<std::size_t> events_{0};  // Apart from changes to variables, which the host can make with no step.
  std::atomic<std::size_t> calls_{0};
  std::mutex mutex_;
  std::size_t changes_ = 0;
  std::map<ChangeKey, VariableChange> newest_;
  std::set<FlowId> put_off_;
};

}  // namespace troupe::actors
