#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>

#include <troupe/direct.hpp>

#include "core/eras.hpp"
#include "core/load_plan.hpp"
#include "core/pipeline.hpp"
#include "core/root_counts.hpp"

namespace troupe::detail {

struct DirectFlowOwner final : FlowOwner {
  void recheck_after(Step& step, bool /*changed_locals*/) override {
    if (!step.is_call()) recheck = step.machine.awaits() ? step.recheck : std::nullopt;
  }
  void recheck_after(FlowEdit /*edit*/) override {
    recheck = record.has_conditions() ? std::optional(Time{}) : std::nullopt;
  }

  std::optional<Time> recheck;  ///< When its condition is next worth checking, if no other flow changes anything.
  bool despawned = false;       ///< By a load, while the host still has its `DirectFlow`.
};

/// A direct world's collector. It is locked because the host may destroy a handle on any thread.
class DirectRoots final : public RootSink {
public:
  void report(RootChange&& change, bool collect) override;
  [[nodiscard]] std::uint64_t snapshots() const override { return snapshots_; }

  [[nodiscard]] bool wants_collection() const { return wanted_; }
  /// No step is in flight, so a snapshot ends as soon as it begins.
  std::vector<Token> take_snapshot();

private:
  std::mutex mutex_;
  RootCounts counts_;
  std::uint64_t snapshots_ = 0;
  std::atomic<bool> wanted_{false};
};

/// Owns all of a world's state, and so can take each change through the pipeline in a row, on one thread.
/// Whatever changes the world throws `WouldDeadlock` from inside one of its own bindings or observers.
class DirectCore final : public Environment {
public:
  using NewFlows = std::vector<std::unique_ptr<DirectFlowOwner>>;

  DirectCore(const Story& story, const WorldPlan& plan);
  /// Whatever the plan has that needs a runtime must do no harm: a pinned kind runs on the caller's thread.
  explicit DirectCore(std::shared_ptr<const Setup> setup);

  [[nodiscard]] Time now() const override {
    return manual_time ? *manual_time : std::chrono::steady_clock::now() - started_;
  }
  std::uint64_t entropy() override { return fresh_entropy(); }
  [[nodiscard]] std::uint64_t last_commit() const override { return shared_.world.sequence; }
  [[nodiscard]] std::shared_ptr<const vm::Version> last_version() const override;

  [[nodiscard]] const Setup& setup() const { return *setup_; }
  /// `flow` is null to read only what the world has.
  [[nodiscard]] StateReader reader(FlowOwner* flow) {
    return {*setup_, flow != nullptr ? &flow->record.state.local : nullptr, shared_.world, holder()};
  }

  void spawn(DirectFlowOwner& flow, const SpawnOptions& options);
  void reset(FlowOwner& flow, const SpawnOptions& options);
  Turn step(FlowOwner& flow, const Order& order, std::optional<Pace> pace);
  void step(FlowOwner& flow, const Order& order, std::optional<Pace> pace, Turn& turn);
  CallResult call(FlowOwner& flow, const Order& order);
  /// `flow` is null for a write through the world. Returns the edit's result.
  Value set(FlowOwner* flow, VariableEdit edit);
  void despawn(DirectFlowOwner& flow);
  void collect();

  /// The host has a registry between these two, and may use the world meanwhile.
  Resources& begin_visit(std::string_view name, std::type_index kind);
  void end_visit();

  Save save_world();
  Save save_flow(const FlowRecord& flow, Recipes recipes);
  /// `added` gets the saved flows that the host does not hold.
  LoadResult load_world(std::string_view text, const LoadOptions& options, NewFlows& added);
  LoadResult load_flow(FlowOwner& flow, std::string_view text, const LoadOptions& options);
  LoadResult reload(const Story& story, const LoadOptions& options);

  // For the checker. It may replace the state only while no token has had a holder, since that reports no roots.
  [[nodiscard]] vm::WorldState& world() { return shared_.world; }
  [[nodiscard]] const ResourceStore& store(std::size_t kind) const { return *registries_[kind]->store; }
  vm::Probe* probe = nullptr;       ///< Watches every step.
  std::optional<Time> manual_time;  ///< Stands in for the clock.

private:
  class Busy;

  void check_idle() const;

  // These run `work` while the host cannot call back in, and then any collection that it asked for.
  template <class Work, class Result = std::invoke_result_t<const Work&>>
  Result alone(const Work& work);
  void change_alone(const auto& work);

  void play(FlowOwner& flow, const Order& order, std::optional<Pace> pace, const auto& finish);
  void serve(Step& step);
  void settle_registries();
  void sweep();
  void sweep_if_wanted();
  void enrol(DirectFlowOwner& flow);

  [[nodiscard]] save::Piece write_world() const;
  Save finish_save(save::Piece piece, Recipes recipes, save::Purpose purpose = save::Purpose::Storing);
  /// `target` is for a load of one flow, and `added` for a load of the world.
  LoadResult carry_out(LoadRequest request, FlowOwner* target, NewFlows* added);
  void despawn_others(const LoadPlan& load);
  void install_flows(LoadPlan& load, NewFlows* added);
  void install_one_flow(LoadPlan& load, FlowOwner& flow);

  std::shared_ptr<const Setup> setup_;
  WorldOwner shared_;
  std::vector<std::unique_ptr<RegistryOwner>> registries_;
  std::map<FlowId, DirectFlowOwner*> flows_;
  boost::unordered_flat_set<std::string_view> keys_;  // They point into the flows.
  std::uint64_t spawned_ = 0;
  Eras eras_{*plan};
  std::uint32_t era_ = eras_.begin();  // That of the last load of the whole world.
  std::shared_ptr<OrphanRecipes> orphans_ = std::make_shared<OrphanRecipes>();
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::uint32_t visits_ = 0;
  bool busy_ = false;
};

/// Marks the time in which the host's code may be called, and must not call back in.
class DirectCore::Busy {
public:
  explicit Busy(DirectCore& core) : core_(core) {
    core.check_idle();
    core.busy_ = true;
    // What an open visit has minted must be in the journal before a record that holds it.
    if (core.visits_ > 0) core.settle_registries();
  }
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy() { core_.busy_ = false; }

private:
  DirectCore& core_;
};

template <class Work, class Result>
Result DirectCore::alone(const Work& work) {
  const Busy busy(*this);
  Result result = work();  // It holds its handles through the sweep.
  sweep_if_wanted();
  return result;
}

void DirectCore::change_alone(const auto& work) {
  const Busy busy(*this);
  work();
  sweep_if_wanted();
}

}  // namespace troupe::detail
