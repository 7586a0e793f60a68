#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "actors/world_core.hpp"
#include "core/rehydration.hpp"

namespace troupe::actors {

/// Carries out one load. It reads the save aside, which is all that can fail. Then each registry in turn
/// rebinds its tokens, which the coordinator holds until the world and the flows have taken their state.
class LoadCoordinator final : public Actor, public std::enable_shared_from_this<LoadCoordinator> {
public:
  enum class Into : std::uint8_t {
    World,  ///< These three need the lease,
    Story,  ///< as for `World`, but live resources are kept,
    Entries,
    Flow,  ///< and these two a pass. The flow is busy meanwhile.
    NewFlow,
  };

  struct Job {
    Into into;
    std::vector<std::string> saves;
    LoadOptions options;
    /// `flow` is the one that was loaded or spawned.
    std::function<void(Result<LoadResult>, FlowPtr flow)> answer;
    std::shared_ptr<const detail::Setup> setup = {};  ///< For `Story`.
    FlowPtr flow = {};                                ///< For `Flow`.
    std::string key = {};                             ///< For `NewFlow`.
    std::shared_ptr<const void> no_spawning = {};
  };

  /// An actor has done what it was asked.
  struct Done {};
  struct Rebound {
    std::unique_ptr<detail::Rehydration> rehydration;
  };

  using Held = std::variant<Pass, Lease>;

  static void start(const std::shared_ptr<WorldCore>& core, Job job, Held held);
  LoadCoordinator(std::shared_ptr<WorldCore> core, Job job, Held held);

  [[nodiscard]] std::string name() const override { return "load coordinator"; }

  void receive(Done& done);
  void receive(Rebound& rebound);

private:
  using Phase = void (LoadCoordinator::*)();

  /// Goes on to `next` after so many `Done`s.
  void await(std::size_t count, Phase next);
  [[nodiscard]] bool whole() const { return job_.into <= Into::Story; }
  [[nodiscard]] Permit permit() const;

  void read();
  void despawn_others();
  void rebind_next();
  void install_world();
  void install_flows();
  void install_one();
  void install(const FlowPtr& flow, save::LoadedFlow& loaded);
  void collect();
  void succeed();
  void end(Result<LoadResult> result);

  std::shared_ptr<WorldCore> core_;
  Job job_;
  Held held_;
  std::shared_ptr<const detail::Setup> replaced_;  // Flows point into its story until they have their new state.
  save::Loaded loaded_;
  std::unique_ptr<detail::Rehydration> rehydration_;
  RehydrationReport report_;
  Phase next_ = &LoadCoordinator::read;
  std::size_t awaited_ = 1;
  std::size_t registry_ = 0;
  std::uint32_t era_ = 0;
};

}  // namespace troupe::actors
