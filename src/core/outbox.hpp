#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include <troupe/saved_cue.hpp>

namespace troupe::detail {

class Pump;

/// The cues and async calls of one world that wait for a `FrameLoop`. The loop's queue has only their tickets, so a
/// save finds here all that the host has yet to hear, and a load can withdraw it. Any thread may use it.
class Outbox {
public:
  struct Ticket {
    FlowId flow{};
    const Pump* caller = nullptr;  ///< The loop that is to call a function; null for the cues of an event.
    std::uint64_t number = 0;

    auto operator<=>(const Ticket&) const = default;
  };

  struct Entry {
    std::vector<SavedCue> cues;                  ///< They keep their handles alive. An async call has none.
    std::function<void(Entry&)> call = nullptr;  ///< For a pinned function.
  };

  /// While one exists, loops leave this world's cues where they are. The host's own state is then the same at the
  /// moment of a save or load as it was when the host asked for that.
  using Pause = std::shared_ptr<const void>;

  /// If it throws, it has changed nothing, and `entry` is whole.
  Ticket add(FlowId flow, const Pump* caller, Entry&& entry);
  /// Gives nothing if a load has withdrawn it.
  std::optional<Entry> take(const Ticket& ticket);
  /// The oldest of a flow's calls for one loop.
  std::optional<Entry> take_call(FlowId flow, const Pump* caller);
  [[nodiscard]] bool empty() const { return empty_.load(std::memory_order_acquire); }

  /// For a save: oldest first.
  [[nodiscard]] std::vector<SavedCue> cues(std::optional<FlowId> only = {}) const;

  // For a load. None of these throws.
  void withdraw_all();
  void withdraw(FlowId flow);
  /// Withdraws only the entries that a flow's save has too.
  void withdraw_saved(FlowId flow, std::span<const SavedCue> saved);

  [[nodiscard]] Pause pause() const { return pauses_; }
  [[nodiscard]] bool paused() const { return pauses_.use_count() > 1 && !empty(); }

private:
  using Entries = std::map<Ticket, Entry>;

  std::optional<Entry> remove(Entries::iterator entry);
  void withdraw_if(FlowId flow, const auto& unwanted);

  mutable std::mutex mutex_;
  Entries entries_;
  std::uint64_t added_ = 0;
  std::atomic<bool> empty_{true};
  const Pause pauses_ = std::make_shared<char>();
};

}  // namespace troupe::detail
