#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "actors/sleepers.hpp"
#include "actors/step.hpp"
#include "core/load_plan.hpp"
#include "core/recipe_search.hpp"

namespace troupe::actors {

class LoadCoordinator;
class SaveCoordinator;

/// Owns one kind's resources, and runs every binding that touches them. It is busy only while a step
/// has it among its `Holds`.
class RegistryActor final : public Actor, public detail::RegistryOwner {
public:
  /// A step that has stopped at a call to one of this registry's bindings.
  struct Serve {
    StepPtr step;
  };
  /// The same, from the step that holds it.
  struct ServeHolder : Serve, Interrupt {};
  struct Release : Interrupt {};
  /// What the flow has asked to be woken for no longer matters. It is no interrupt, since a step that holds the
  /// registry may be using the sleepers.
  struct Forget {
    FlowId flow;
  };
  /// The world has steps parked for this pinned registry.
  struct Summon {};
  struct Visit : Request {
    std::function<void(detail::Resources&)> work;  ///< It must not throw.
    std::function<void()> answer;
  };
  struct Sweep {
    std::shared_ptr<const std::vector<detail::Token>> unreachable;
    std::uint64_t snapshot;
  };
  struct WriteRecipes {
    std::shared_ptr<SaveCoordinator> coordinator;
    std::unique_ptr<detail::RecipeSearch> search;  ///< It goes back in the answer. Null for every live resource.
    Time now;
  };
  struct Rebind {
    std::shared_ptr<LoadCoordinator> coordinator;
    std::unique_ptr<detail::LoadPlan> plan;  ///< It goes back in the answer.
  };

  /// `resources` is null for a registry that only hosts pinned bindings with no kind.
  RegistryActor(std::shared_ptr<WorldCore> core, std::uint32_t index, std::unique_ptr<detail::ResourceStore> resources);

  /// Serves the step's call on this thread, if the registry that it needs is free.
  static bool call_now(ActorStep& step);
  /// Sends a step to the registry that it needs.
  static void call(StepPtr step);

  /// Serves a step's call from a handler of this registry, which is pinned.
  void serve_pinned(ActorStep& step);

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] Affinity* affinity() const override { return core_->affinity.if_contended(); }

  void receive(Serve& call);
  void receive(Summon& summon);
  void receive(Release& /*release*/) { set_busy(false); }
  void receive(Visit& visit);
  void receive(Sweep& sweep);
  void receive(Forget& forget);
  void receive(WriteRecipes& request);
  void receive(Rebind& rebind);
  void receive(Quit& last);

private:
  void note_reader(detail::Step& step) override;
  void wake_readers() override;

  static RegistryActor& next_for(const ActorStep& step);
  void serve(ActorStep& step);

  std::shared_ptr<WorldCore> core_;
  std::uint32_t index_;
  std::string name_;
  Sleepers sleepers_;
};

}  // namespace troupe::actors
