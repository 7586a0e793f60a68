#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "actors/world_core.hpp"
#include "core/host_calls.hpp"
#include "vm/machine.hpp"

namespace troupe::actors {

class Tick;
struct Step;

/// Gives a step back to its thread's pool, so that its buffers stay warm.
struct RecycleStep {
  void operator()(Step* step) const;
};
using StepPtr = std::unique_ptr<Step, RecycleStep>;

/// One step of one flow, from its request to its answer. It begins and ends on the flow's actor, and
/// between those it travels in messages: to a registry for a call, and to the world actor to write.
/// The flow is busy all the while, so whoever has the step may touch the flow's Local state.
struct Step {
  /// Why `run` returned.
  enum class Need : std::uint8_t { Nothing, Breather, World, Registry };

  static StepPtr make();

  /// Runs the machine, and each binding that can run on this thread now.
  Need run();
  /// Serves the call that it has stopped at.
  void serve(detail::ResourceStore* store);
  [[nodiscard]] detail::Caller caller();
  [[nodiscard]] bool has_world() { return machine.view().has_world(); }

  vm::Machine machine;
  /// What it reads; after a commit, what that made. It stays between steps, as the thread's cache of the newest.
  VersionPtr version;

  /// What one use adds.
  struct Errand {
    WorldCore* core = nullptr;
    FlowActor* flow = nullptr;  ///< It cannot quit while it is busy.
    Pass pass;
    Reply<Turn> turn;
    Reply<CallResult> result;
    Tick* tick = nullptr;
    std::uint32_t slot = 0;                        ///< In the tick.
    std::uint32_t registry = story::none;          ///< The one that it needs.
    std::optional<Time> now;                       ///< Read at the first call to the host.
    std::optional<Time> recheck;                   ///< When a condition that it checked may change by itself.
    std::uint8_t watching_registries = 0;          ///< The `registry_bit`s of those that served a condition.
    JournalQueue::Place* journal_place = nullptr;  ///< Reserved by its commit.
    bool used_registry = false;
    bool waking = false;  ///< No request asked for it.
  } errand;
};

/// A registry's place in a small set, which it may share with others.
constexpr std::uint8_t registry_bit(std::size_t registry) { return static_cast<std::uint8_t>(1U << registry % 8); }

/// What a flow has asked the world or a registry to wake it for no longer matters.
struct Forget : Interrupt {
  FlowId flow;
};

/// A step that comes back to the flow or world that is waiting for it.
struct Resume : Interrupt {
  StepPtr step;
};

}  // namespace troupe::actors
