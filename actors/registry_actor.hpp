#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "actors/sleepers.hpp"
#include "actors/step.hpp"

namespace troupe::actors {

/// Owns one kind's resources, and runs every binding that touches them. It never waits for another actor.
class RegistryActor final : public Actor {
public:
  /// A step that has stopped at a call to one of this registry's bindings.
  struct Serve {
    StepPtr step;
  };
  struct Visit : Request {
    std::function<void(detail::Resources&)> work;
    std::function<void()> answer;
  };
  struct Sweep {
    std::shared_ptr<const std::vector<detail::Token>> unreachable;
    std::uint64_t snapshot;
  };
  struct WriteRecipes {
    std::shared_ptr<SaveCoordinator> coordinator;
    std::shared_ptr<const std::vector<detail::Token>> only;  ///< Null for every live resource.
    Time now;
  };
  struct Rebind {
    std::shared_ptr<LoadCoordinator> coordinator;
  };

  /// `store` is null for a registry that only hosts pinned bindings with no kind.
  RegistryActor(std::shared_ptr<WorldCore> core, std::unique_ptr<detail::ResourceStore> store);

  /// Serves the step's call on this thread, if the registry that it needs is free.
  static bool call_now(Step& step);
  /// Sends a step to the registry that it needs.
  static void call(StepPtr step);

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] Home* home() const override { return core_->home.if_crowded(); }

  void receive(Serve& call);
  void receive(Visit& visit);
  void receive(Sweep& sweep);
  void receive(Forget& forget);
  void receive(Quit& last);
  // These are defined with the save and load coordinators.
  void receive(WriteRecipes& request);
  void receive(Rebind& rebind);

private:
  void serve(Step& step);
  /// Wakes the flows whose conditions read what the store's latest activity wrote.
  void wake_readers();
  /// Tells the journal what that activity minted, changed and dropped.
  void write_journal();

  std::shared_ptr<WorldCore> core_;
  std::unique_ptr<detail::ResourceStore> store_;
  std::string name_;
  Sleepers sleepers_;
};

}  // namespace troupe::actors
