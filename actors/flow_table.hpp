#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include <troupe/turn.hpp>

#include "actors/gate.hpp"

namespace troupe::actors {

class FlowActor;
using FlowPtr = std::shared_ptr<FlowActor>;

/// A world's flows, by id and by key. Any thread may use it.
class FlowTable {
public:
  /// A flow that has something to do in a lockstep world's next tick.
  struct Due {
    FlowId id;
    bool woken = false;  ///< Something that its conditions read has changed.
  };

  /// Throws `Gone` once the world has stopped, or `InvalidArgument` if the key is taken. Otherwise calls
  /// `admit(id)` under the lock, so that no flow starts after the world has stopped, and adds the flow.
  void add(const FlowPtr& flow, const auto& admit) {
    const std::scoped_lock lock(mutex_);
    check_room(*flow);
    if (loads_ > 0) throw_loading();
    admit(FlowId{last_id_ + 1});
    ++last_id_;
    insert(flow);
  }

  /// As `add`, for a flow from a save, which keeps its id if that is free.
  void restore(const FlowPtr& flow, FlowId saved, const auto& admit) {
    const std::scoped_lock lock(mutex_);
    check_room(*flow);
    const FlowId id = saved == FlowId{} || by_id_.contains(saved) ? FlowId{last_id_ + 1} : saved;
    last_id_ = std::max(last_id_, static_cast<std::uint64_t>(id));
    admit(id);
    insert(flow);
  }

  /// Calls `visit(count, last_id)` while no flow can come or go.
  void with_census(const auto& visit) const {
    const std::scoped_lock lock(mutex_);
    visit(by_id_.size(), FlowId{last_id_});
  }

  /// `add` throws `WrongState` until the last copy of the result is destroyed. The table must outlive that.
  std::shared_ptr<const void> refuse_spawns();
  [[nodiscard]] bool refusing_spawns() const { return loads_ > 0; }
  /// New ids will follow `last`; and any that were given before, unless the count is to go `back`.
  void count_from(FlowId last, bool back);

  void remove(const FlowActor& flow);

  [[nodiscard]] FlowPtr find(FlowId id) const;
  [[nodiscard]] FlowPtr find(std::string_view key) const;
  /// Points each entry's `flow` at the flow with its `id`, or at nothing. The lease keeps those alive.
  void find_each(const Lease& /*lease*/, auto& entries) const {
    const std::scoped_lock lock(mutex_);
    for (auto& entry : entries) {
      const auto found = by_id_.find(entry.id);
      entry.flow = found == by_id_.end() ? nullptr : found->second.get();
    }
  }
  /// In the order spawned.
  [[nodiscard]] std::vector<FlowPtr> all() const;
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] FlowId last_id() const;

  /// Refuses flows from now on, and gives up those that it has.
  std::vector<FlowPtr> close();

  void mark_due(Due due);
  /// The due flows up to `last`, sorted, which are then no longer due. Some may have been despawned.
  std::vector<Due> take_due(FlowId last);

private:
  void check_room(const FlowActor& flow) const;
  [[noreturn]] static void throw_loading();
  void insert(const FlowPtr& flow);

  mutable std::mutex mutex_;
  boost::unordered_flat_map<FlowId, FlowPtr> by_id_;
  boost::unordered_flat_map<std::string_view, FlowId> by_key_;  // The keys point into the flows.
  std::vector<Due> due_;
  std::uint64_t last_id_ = 0;
  std::atomic<std::uint32_t> loads_{0};
  bool closed_ = false;
};

}  // namespace troupe::actors
