#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include <troupe/direct.hpp>

#include "api/flow_record.hpp"
#include "api/resource_store.hpp"
#include "api/variables.hpp"

namespace troupe::detail {

/// A direct world's collector. It is locked because the host may destroy a handle on any thread.
class DirectRoots final : public RootSink {
public:
  void report(RootChange change, bool collect) override;
  [[nodiscard]] std::uint64_t snapshots() const override { return snapshots_; }

  [[nodiscard]] bool wants_collection() const { return wanted_; }
  /// No step is in flight, so a snapshot ends as soon as it begins.
  std::vector<Token> take_snapshot();

private:
  std::mutex mutex_;
  Ledger ledger_;
  std::uint64_t snapshots_ = 0;
  std::atomic<bool> wanted_{false};
};

/// Does on one thread what the world, registry and collector actors do between them.
class DirectCore {
public:
  DirectCore(const Story& story, const WorldPlan& plan);

  /// Throws `WouldDeadlock` from inside one of this world's own bindings or observers.
  void check_idle() const;
  void restart(FlowRecord& flow, const SpawnOptions& options);
  Turn step(FlowRecord& flow, const Order& order, Pace pace);
  CallResult call(FlowRecord& flow, const CallOrder& order);
  /// `flow` is null for a write through the world.
  void write(FlowRecord* flow, std::uint32_t global, const Value& value);
  void despawn(FlowRecord& flow);
  void collect();

  [[nodiscard]] StateReader reader(FlowRecord* flow) {
    return {setup, flow != nullptr ? &flow->state.local : nullptr, world, holder()};
  }
  [[nodiscard]] vm::Holder* holder() const { return roots.get(); }
  [[nodiscard]] Time now() const { return std::chrono::steady_clock::now() - started_; }

  Setup setup;
  vm::WorldState world;
  Observers observers;
  std::shared_ptr<DirectRoots> roots;  ///< Null in a world without kinds.
  std::deque<RetentionCounters> retention;
  std::deque<ResourceStore> stores;
  std::uint64_t seed;
  std::uint64_t spawned = 0;
  std::optional<Time> recheck;  ///< When time alone first changes an answer that the latest step was given.

private:
  class Busy;

  void run(FlowRecord& flow, const Order& order, Pace pace);
  void publish(FlowRecord* flow, bool collect);

  vm::Machine machine_;
  std::vector<vm::Change> changes_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  bool busy_ = false;
};

}  // namespace troupe::detail
