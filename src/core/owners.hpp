#pragma once

// The three kinds of state that a world has. Each has one owner, who changes it only through the pipeline.
//
// The virtual functions are what actors add to the pipeline, which calls each at its place in the sequence. A direct
// world uses these classes as they are, since it shares no versions and nothing wakes its flows.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include <troupe/flow.hpp>

#include "core/flow_record.hpp"
#include "core/resource_store.hpp"
#include "vm/state.hpp"

namespace troupe::detail {

struct Step;

/// A change to a flow that is not a step.
enum class FlowEdit : std::uint8_t { Reset, VariableSet, Watched, Unwatched, Loaded, Despawned };

class FlowOwner {
public:
  virtual ~FlowOwner() = default;

  /// Sees to it that the flow's conditions are checked again, if that may now give another answer.
  virtual void recheck_after(Step& /*step*/, bool /*changed_locals*/) {}
  virtual void recheck_after(FlowEdit /*edit*/) {}
  /// What an async binding gets, to answer its call with.
  virtual std::optional<Resolver> resolver_for(const TurnId& /*turn*/) { return std::nullopt; }
  /// Gives its binding an async call that a load has brought back.
  virtual void repeat_call(const Setup& /*setup*/, AsyncCall& /*call*/) {}

  FlowRecord record;
};

class WorldOwner {
public:
  virtual ~WorldOwner() = default;

  /// Lets steps on other threads see a commit.
  virtual void publish(std::span<const vm::Change> /*changes*/) {}
  /// The same for a whole new state, which differs from the story's defaults by `changes`.
  virtual void publish_anew(const Setup& /*setup*/, std::span<const vm::Change> /*changes*/) {}
  /// Wakes the flows whose conditions read these cells.
  virtual void wake_readers(std::span<const vm::Change> /*changes*/) {}

  vm::WorldState world;
};

class RegistryOwner {
public:
  explicit RegistryOwner(std::unique_ptr<ResourceStore> store) : store(std::move(store)) {}
  virtual ~RegistryOwner() = default;

  /// A condition of the step's flow has just read what the store's activity shows.
  virtual void note_reader(Step& /*step*/) {}
  /// Wakes the flows whose conditions read what the store's activity wrote.
  virtual void wake_readers() {}

  std::unique_ptr<ResourceStore> store;  ///< Null for a registry that only hosts pinned bindings with no kind.
};

}  // namespace troupe::detail
