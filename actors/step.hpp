#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "actors/holds.hpp"
#include "actors/world_core.hpp"
#include "core/pipeline.hpp"

namespace troupe::actors {

namespace pipeline = detail::pipeline;

class RegistryActor;
class Tick;
struct ActorStep;

/// Gives a step back to its thread's pool, so that its buffers stay warm.
struct RecycleStep {
  void operator()(ActorStep* step) const;
};
using StepPtr = std::unique_ptr<ActorStep, RecycleStep>;

/// A step that travels in messages: to a registry for a call, to the world actor to write, and back to its flow's
/// actor to finish. The flow is busy all the while, and so cannot quit.
struct ActorStep : detail::Step {
  /// Who asked for the step, and where it has been.
  struct Trip {
    // A request's, or a waking's.
    Pass pass;
    Reply<Turn> turn;
    Reply<CallResult> result;
    // Or a tick's.
    Tick* tick = nullptr;
    std::uint32_t slot = 0;
    bool was_kept = false;    ///< It finished on the version that the tick began with.
    bool runs_ahead = false;  ///< Of its turn to commit.

    std::uint8_t watching_registries = 0;  ///< The `registry_bit`s of those that served a condition.
    bool called_binding = false;
    bool used_registry = false;
    bool used_loop = false;
    bool is_second_try = false;
    std::uint32_t parked_for = story::none;  ///< The pinned registry that it has been put off for, if any.
    bool gathering_registries = false;       ///< It holds some of those that its call needs.
    Holds holds;
  };

  static StepPtr make();

  /// Begins it on the newest version, once `trip` has its pass or its tick.
  void begin(WorldCore& world, detail::FlowOwner& owner, vm::Request&& request, detail::StepOptions how);
  /// Runs it, with each call that can be served on this thread now.
  Need run();
  /// The same on a loop's thread, from a handler of `here`. It stops at any binding that is neither pure nor of `here`,
  /// and when the loop is out of time; but if it has not `served` a call of `here` yet, it serves one.
  Need run_on_loop(RegistryActor& here, bool served);
  /// Whether the call that it has stopped at is one for a loop's thread.
  [[nodiscard]] bool calls_pinned() const;
  /// For one that is over and has the world: whether its commit would call an observer.
  [[nodiscard]] bool is_observed();
  /// Undoes it and lets go of the world, unless it has called an action. It must take the world again to go on.
  bool rewind();
  /// Whether, after a conflict, it should run again beside other writers, and not while they wait for it.
  [[nodiscard]] bool deserves_second_try() const;
  /// Rewinds it to begin on the newest version.
  void begin_second_try();
  /// Serves the call that it has stopped at, with the registries that that needs.
  void serve(std::span<detail::RegistryOwner* const> owners);
  /// The registries of that call, if it is a binding's. It runs on the last.
  [[nodiscard]] std::span<const std::uint32_t> route() const { return setup->routes[machine.called()].registries; }

  /// Whether it has done enough work to be worth doing beside other writers.
  [[nodiscard]] bool is_long() const;
  /// Whether it has done less work than it takes to move a request to another core, and its answer back.
  [[nodiscard]] bool is_brief() const;
  [[nodiscard]] Permit permit() const;
  [[nodiscard]] WorldCore& core() const { return static_cast<WorldCore&>(*environment); }
  /// The address that it goes back to.
  [[nodiscard]] FlowActor& flow_actor() const;

  /// What it reads; after a commit, what that made. It stays between steps, as the thread's cache of the newest.
  VersionPtr version;
  /// A callback that only reads the turn leaves its memory here, to be filled again.
  Result<Turn> answer = Turn{};
  Trip trip;

private:
  void share_newest_version();
  [[nodiscard]] bool call_needs_world() const;
  Need run_to_call();
};

/// A registry's place in a small set, which it may share with others.
constexpr std::uint8_t registry_bit(std::size_t registry) { return static_cast<std::uint8_t>(1U << registry % 8); }

/// What a flow has asked the world to wake it for no longer matters.
struct Forget : Interrupt {
  FlowId flow;
};

/// A step that comes back to the flow or world that is waiting for it.
struct Resume : Interrupt {
  StepPtr step;
};

/// A step that the world has sent back to its flow for a second try.
struct Conflict : Interrupt {
  StepPtr step;
};

}  // namespace troupe::actors
