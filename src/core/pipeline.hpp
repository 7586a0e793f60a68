#pragma once

// Every change to a world, with all that must follow it. Direct play calls these in a row, and the actors call them
// from their handlers. Each takes the owner of the state that it changes, and runs where that owner does.
//
// Whatever the change, the order is: make it, journal it, report its roots, tell observers, have conditions checked
// again, and emit events. Its record comes before its roots so that a token's drop is journaled after the change that
// let go of it. Nothing here takes a lock on the state, waits, or knows of threads.

#include <cstdint>
#include <optional>
#include <span>

#include <troupe/detail/host_scope.hpp>

#include "core/rehydration.hpp"
#include "core/step.hpp"
#include "core/variable_edit.hpp"

namespace troupe::detail::pipeline {

// A step: `begin`; `run` and `serve` in turn; `commit`, if it has taken the world; and one of the two ways to finish.
// One that runs out of memory in `run` or `serve` is undone and faulted. From then on there is no way back, so the
// rest insists.

/// Follow it with the machine's `share_world` or `take_world`.
void begin(Step& step, Environment& environment, const Setup& setup, FlowOwner& flow, vm::Request&& request,
           const StepOptions& options);
Step::Need run(Step& step);
/// Answers the call that the step has stopped at, or faults the step. `registries` are those that its route
/// lists, or else the one that the step names, if any.
void serve(Step& step, std::span<RegistryOwner* const> registries);
/// Sets `step.changes` to what the step has changed in one scope.
void list_changes(Step& step, Scope scope);
/// Makes the step's World writes the next commit.
void commit(Step& step, WorldOwner& owner);
/// Parks the flow. The turn is empty for a waking that only found that the flow must sleep on.
Turn finish_turn(Step& step);
/// The same, written over an earlier turn so as to use its memory. Such a waking leaves it as it was.
void finish_turn(Step& step, Turn& turn);
/// The same for a function call. It throws `StoryFault`, last of all, if the function failed.
CallResult finish_call(Step& step);

// The host's changes to a flow. One that throws has changed nothing.

void spawn(Environment& environment, const Setup& setup, FlowOwner& flow, const SpawnOptions& options);
void reset(Environment& environment, const Setup& setup, FlowOwner& flow, const SpawnOptions& options);
void watch(Environment& environment, const Setup& setup, FlowOwner& flow, const WakeCondition& wake);
/// Returns whether the host had set a condition.
bool unwatch(Environment& environment, const Setup& setup, FlowOwner& flow);
void install(Environment& environment, const Setup& setup, FlowOwner& flow, vm::FlowState state, std::uint32_t era);
void despawn(Environment& environment, FlowOwner& flow);

// The host's changes to the world.

/// Who made a commit, and what follows from that.
struct Writer {
  [[nodiscard]] std::optional<FlowId> id() const { return flow != nullptr ? std::optional(flow->id) : std::nullopt; }

  FlowRecord* flow = nullptr;  ///< It waits for the commit, and so lends its state.
  bool stales_choices = true;  ///< Those of other flows.
};

void start_world(Environment& environment, const Setup& setup, WorldOwner& owner);
void set_world(Environment& environment, const Setup& setup, WorldOwner& owner, VariableEdit& edit,
               const Writer& writer);
/// Takes what a load has read in place of the whole state. Each World cell counts as written by a flow, in one commit.
void replace_world(Environment& environment, const Setup& setup, WorldOwner& owner, const save::Loaded& loaded);
/// Takes it as one more commit.
void merge_into_world(Environment& environment, const Setup& setup, WorldOwner& owner, const save::Loaded& loaded);

// The host's writes through a flow: `begin_set`; `set_world_for_flow`, if that asks for the world; and `finish_set`.
// If either of the first two throws, nothing has changed.

/// Returns whether the edit needs the world.
bool begin_set(const Setup& setup, const FlowOwner& flow, VariableEdit& edit);
void set_world_for_flow(Environment& environment, const Setup& setup, WorldOwner& owner, VariableEdit& edit,
                        const Writer& writer);
void finish_set(Environment& environment, const Setup& setup, FlowOwner& flow, VariableEdit& edit);

// Changes to a registry.

/// Follows up whatever has been done to a store since this was last called.
void settle(Environment& environment, RegistryOwner& registry);

/// `work(store)` must not throw.
void visit(Environment& environment, RegistryOwner& registry, const auto& work) {
  enter_host([&] { work(*registry.store); });
  settle(environment, registry);
}

void sweep(Environment& environment, RegistryOwner& registry, std::span<const Token> unreachable,
           std::uint64_t snapshot);
/// Rebuilds a load's resources. They are `journaled` if the flow that holds them may make a record by itself.
void rebind(Environment& environment, RegistryOwner& registry, Rehydration& rehydration, bool journaled);

}  // namespace troupe::detail::pipeline
