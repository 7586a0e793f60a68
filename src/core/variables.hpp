#pragma once

// The host's reads and observers of story state.

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <troupe/events.hpp>

#include "core/setup.hpp"
#include "vm/context_view.hpp"
#include "vm/convert.hpp"

namespace troupe::detail {

/// Reads state between steps: a flow's Local state and its world, or the world alone.
class StateReader {
public:
  /// `local` is null to read only what the world has. `world` is a `WorldState` or a `Version`.
  StateReader(const Setup& setup, vm::State* local, auto& world, vm::Holder* holder)
      : setup_(setup), has_local_(local != nullptr), holder_(holder) {
    view_.open(setup.rules, local != nullptr ? *local : no_local_);
    attach(world);
  }

  Value variable(std::string_view name);
  std::map<std::string, Value> variables();
  std::int32_t visits(std::string_view knot);

private:
  void attach(vm::WorldState& world) { view_.take_world(world); }
  void attach(const vm::Version& world) { view_.share_world(world); }

  const Setup& setup_;
  bool has_local_;
  vm::Holder* holder_;
  vm::State no_local_;
  vm::ContextView view_;
};

/// A variable's number. Throws unless it is a World one.
std::uint32_t find_world_variable(const Setup& setup, std::string_view name);

/// A world's observers. They are kept by name, so they outlast a change of story. Any thread may use this.
class Observers {
public:
  /// An empty name observes every variable.
  ObserverId add(const Setup& setup, std::string_view variable, Observer observer);
  void remove(ObserverId id);
  void clear();

  [[nodiscard]] bool empty() const { return empty_.load(std::memory_order_acquire); }

  /// Whether `notify` would tell anyone.
  [[nodiscard]] bool observe_any(const Setup& setup, std::span<const vm::Change> changes) const;

  /// Tells each observer of each change to its variable.
  void notify(const Setup& setup, std::span<const vm::Change> changes, std::optional<FlowId> flow,
              vm::Holder* holder) const {
    if (!empty()) notify_each(setup, changes, flow, holder);
  }

private:
  void notify_each(const Setup& setup, std::span<const vm::Change> changes, std::optional<FlowId> flow,
                   vm::Holder* holder) const;

  mutable std::mutex mutex_;
  std::multimap<std::string, std::shared_ptr<const Observer>, std::less<>> entries_;
  std::map<ObserverId, decltype(entries_)::iterator> by_id_;
  std::uint64_t added_ = 0;
  std::atomic<bool> empty_{true};
};

}  // namespace troupe::detail
