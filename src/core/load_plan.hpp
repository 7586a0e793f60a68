#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <troupe/save.hpp>

#include "core/environment.hpp"
#include "core/owners.hpp"
#include "core/rehydration.hpp"

namespace troupe::detail {

enum class LoadInto : std::uint8_t {
  World,    ///< Everything is replaced.
  Story,    ///< The same, from the world's own save and for another story, but live resources are kept.
  Entries,  ///< Some World cells are replaced.
  Flow,     ///< One flow's state is replaced.
  NewFlow,  ///< One flow is added.
};

/// What a load is asked to do. A plan uses the views only while it is being made.
struct LoadRequest {
  LoadInto into;
  std::shared_ptr<const Setup> setup;  ///< The world's, or for `Story` the one that it is to have.
  LoadOptions options;
  std::string_view save = {};
  std::span<const std::string> entries = {};  ///< For `Entries`, in place of a save.
  FlowId flow = {};                           ///< These two are for `Flow`.
  std::string_view key = {};
};

/// One load: what was read, and the phases that put it in place, in order. Direct play carries each out at once,
/// and the load coordinator by messages. It holds the resources that it rebuilds until their holders are in place.
class LoadPlan {
public:
  enum class Phase : std::uint8_t {
    DespawnOthers,  ///< Begin an era for the world, and despawn each flow that the plan does not `keep`.
    Rebind,         ///< Call `rebind` with the owner of `registry()`.
    InstallWorld,   ///< Give the world `setup()`, `orphans()` and `last_flow()`, and call `install_world`.
    InstallFlows,   ///< Install `take_state` in each of `flows()`, and spawn those that are missing.
    Collect,        ///< Sweep, so that no later step can find what only the replaced state held.
  };

  /// Reads the save aside, and throws if it will not do. No phase fails for what is in the save.
  /// `orphans` are the world's. The environment must outlive the plan.
  LoadPlan(Environment& environment, LoadRequest request, std::shared_ptr<OrphanRecipes> orphans);
  LoadPlan(const LoadPlan&) = delete;
  LoadPlan& operator=(const LoadPlan&) = delete;

  /// Call it when the last phase is complete. It gives nothing after the last of all.
  std::optional<Phase> next();
  /// The load's answer, after the last phase.
  LoadResult finish();

  [[nodiscard]] bool replaces_world() const { return into_ == LoadInto::World || into_ == LoadInto::Story; }
  /// A reload supersedes nothing, so the world and each flow stay in the era that they have.
  [[nodiscard]] bool begins_era() const { return into_ != LoadInto::Story; }
  /// Whether a living flow is to live on as one of the saved ones.
  [[nodiscard]] bool keeps(FlowId id, std::string_view key) const;

  [[nodiscard]] std::size_t registry() const { return registries_[rebound_]; }
  void rebind(RegistryOwner& owner);

  [[nodiscard]] const std::shared_ptr<const Setup>& setup() const { return setup_; }
  [[nodiscard]] const std::shared_ptr<OrphanRecipes>& orphans() const { return orphans_; }
  /// The greatest id that the saved world had given.
  [[nodiscard]] FlowId last_flow() const { return FlowId{loaded_.spawned}; }
  void install_world(WorldOwner& owner);

  [[nodiscard]] std::span<save::LoadedFlow> flows() { return loaded_.flows; }
  [[nodiscard]] vm::FlowState take_state(save::LoadedFlow& flow) const;
  /// Before any flow is installed, one of these two delivers the save's cues in place of those that it supersedes.
  void restore_world_cues(std::uint32_t era);
  void restore_flow_cues(const FlowRecord& flow, std::uint32_t era);
  /// For a single flow, whose id and key need not be the saved ones.
  void note_target(FlowId id, std::string_view key);

private:
  void list_phases();
  void release_resources();

  Environment& environment_;
  LoadInto into_;
  std::shared_ptr<const Setup> setup_;
  std::shared_ptr<OrphanRecipes> orphans_;
  save::Loaded loaded_;
  std::optional<Rehydration> rehydration_;
  RehydrationReport rehydrated_;
  std::vector<Phase> phases_;
  std::size_t begun_ = 0;                // Of the phases.
  std::vector<std::size_t> registries_;  // One at a time, so that each sees what earlier ones put in the entity remap.
  std::size_t rebound_ = 0;              // Of the registries.
};

}  // namespace troupe::detail
