#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include <troupe/direct.hpp>

#include "core/flow_record.hpp"
#include "core/rehydration.hpp"
#include "core/variables.hpp"

namespace troupe::detail {

struct DirectFlowOwner : FlowRecord {};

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
  void spawn(FlowRecord& flow, const SpawnOptions& options);
  void restart(FlowRecord& flow, const SpawnOptions& options);
  Turn step(FlowRecord& flow, const Order& order, Pace pace);
  CallResult call(FlowRecord& flow, const CallOrder& order);
  /// `flow` is null for a write through the world.
  void write(FlowRecord* flow, std::uint32_t global, const Value& value);
  void despawn(FlowRecord& flow);
  void collect();

  // direct_save.cpp
  Save save_world();
  Save save_flow(const FlowRecord& flow, Recipes recipes);
  /// `added` gets the saved flows that the host does not hold.
  LoadResult load_world(std::string_view text, const LoadOptions& options,
                        std::vector<std::unique_ptr<DirectFlowOwner>>& added);
  LoadResult load_flow(FlowRecord& flow, std::string_view text, const LoadOptions& options);
  LoadResult reload(const Story& story, LoadOptions options);

  [[nodiscard]] StateReader reader(FlowRecord* flow) {
    return {*setup, flow != nullptr ? &flow->state.local : nullptr, world, holder()};
  }
  [[nodiscard]] vm::Holder* holder() const { return roots.get(); }
  [[nodiscard]] Time now() const { return std::chrono::steady_clock::now() - started_; }

  std::shared_ptr<const Setup> setup;
  vm::WorldState world;
  Observers observers;
  std::shared_ptr<DirectRoots> roots;  ///< Null in a world without kinds.
  std::deque<RetentionCounters> retention;
  std::deque<ResourceStore> stores;
  std::uint64_t seed;
  std::optional<Time> recheck;  ///< When time alone first changes an answer that the latest step was given.

private:
  class Busy;

  void run(vm::Machine& machine, FlowRecord& flow, const Order& order, Pace pace);
  void publish(FlowRecord* flow, bool collect);
  void enrol(FlowRecord& flow);

  [[nodiscard]] save::Piece write_world() const;
  Save finish_save(save::Piece piece, Recipes recipes);
  LoadResult replace_world(std::shared_ptr<const Setup> next, std::string_view text, const LoadOptions& options,
                           Rehydration::Living living, std::vector<std::unique_ptr<DirectFlowOwner>>& added);
  void rebind(Rehydration& rehydration);
  void install(FlowRecord& flow, save::LoadedFlow& loaded);

  std::map<FlowId, FlowRecord*> flows_;
  boost::unordered_flat_set<std::string_view> keys_;  // They point into the flows.
  std::uint64_t spawned_ = 0;
  std::uint32_t eras_ = 0;
  std::unique_ptr<OrphanRecipes> orphans_ = std::make_unique<OrphanRecipes>();
  std::vector<vm::Change> changes_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  bool busy_ = false;
};

/// Marks the time in which the host's code may be called, and must not call back in.
class DirectCore::Busy {
public:
  explicit Busy(DirectCore& core) : core_(core) {
    core.check_idle();
    core.busy_ = true;
  }
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy() { core_.busy_ = false; }

private:
  DirectCore& core_;
};

}  // namespace troupe::detail
