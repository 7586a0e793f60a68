#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "actors/world_core.hpp"
#include "core/load_plan.hpp"

namespace troupe::actors {

/// Carries out one load. It makes the plan, and has the actors that own the state do each of its phases in turn.
///
/// Running out of memory while the plan is made fails the load. A phase cannot be undone, so each waits for memory.
class LoadCoordinator final : public Actor, public std::enable_shared_from_this<LoadCoordinator> {
public:
  struct Job {
    detail::LoadInto into;
    std::vector<std::string> saves = {};  ///< One, or the entries.
    LoadOptions options;
    /// `flow` is the one that was loaded or spawned.
    std::function<void(Result<LoadResult>, FlowPtr flow)> answer;
    std::shared_ptr<const detail::Setup> setup = {};  ///< For `Story`.
    FlowPtr flow = {};                                ///< For `Flow`. It is busy meanwhile.
    std::string key = {};                             ///< For `NewFlow`.
    std::shared_ptr<const void> no_spawning = {};
    detail::Outbox::Pause pause = {};
  };

  /// A load of one flow needs only a pass, and any other the lease.
  using Held = std::variant<Pass, Lease>;

  struct Begin {};
  /// An actor has done what it was asked.
  struct Done {
    std::unique_ptr<detail::LoadPlan> plan = {};  ///< If it was sent that.
  };

  static void start(const std::shared_ptr<WorldCore>& core, Job job, Held held);
  LoadCoordinator(std::shared_ptr<WorldCore> core, Job job, Held held);

  [[nodiscard]] std::string name() const override { return "load coordinator"; }

  void receive(Begin& begin);
  void receive(Done& done);

private:
  [[nodiscard]] Permit permit() const;
  [[nodiscard]] const Lease& lease() const { return std::get<Lease>(held_); }

  void go_on();
  void end(Result<LoadResult> result);

  // Each of these returns how many `Done`s will follow.
  std::size_t begin_phase(detail::LoadPlan::Phase phase);
  std::size_t despawn_others();
  std::size_t rebind();
  std::size_t install_world();
  std::size_t install_flows();
  std::size_t install_one_flow();
  std::size_t collect();

  /// Into `flow`, or if that is null into a new one, which it returns.
  FlowPtr install(FlowPtr flow, save::LoadedFlow& loaded, const std::string& key);

  std::shared_ptr<WorldCore> core_;
  Job job_;
  Held held_;
  std::shared_ptr<const detail::Setup> replaced_;  // Flows point into its story until they have their new state.
  std::unique_ptr<detail::LoadPlan> plan_;         // Null while another actor has it.
  std::size_t awaited_ = 0;
  std::uint32_t era_ = 0;
};

}  // namespace troupe::actors
