#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <troupe/events.hpp>

#include "core/environment.hpp"
#include "core/journal_writer.hpp"
#include "core/owners.hpp"
#include "vm/machine.hpp"

namespace troupe::detail {

/// How a step is run, whatever it is to do.
struct StepOptions {
  bool waking = false;           ///< No request asked for it.
  bool may_run_again = false;    ///< It starts on a version that may go stale, or it may be abandoned.
  bool buffers_writes = false;   ///< It takes the world only when it is over, unless it calls an action first.
  bool defers_actions = false;   ///< An action needs the world, as a World write does.
  std::optional<Time> now = {};  ///< What its bindings are told. If empty, the first of them reads the clock.
  std::vector<Event>* held_events = nullptr;  ///< Where its events go, if they are not to be emitted yet.
  std::uint64_t label = 0;                    ///< See `Flow::labelled`.
};

/// One step of one flow, from its request to its turn. Its buffers are scratch, to be used again for any flow.
/// The flow does nothing else meanwhile, so whoever has the step may touch the flow's Local state.
struct Step {
  /// Why `pipeline::run` returned.
  enum class Need : std::uint8_t {
    Nothing,  ///< It is over.
    Yield,    ///< It has run long enough for others to have a go.
    World,    ///< It cannot go on, or commit its buffered writes, until its machine has taken the world.
    Call,     ///< It has stopped at a binding, which `registry` must serve.
  };

  [[nodiscard]] bool is_call() const { return machine.request().kind == vm::Request::Kind::Call; }
  [[nodiscard]] bool has_world() { return machine.view().has_world(); }

  vm::Machine machine;
  Environment* environment = nullptr;
  const Setup* setup = nullptr;
  FlowOwner* flow = nullptr;
  StepOptions options;

  std::uint32_t registry = story::none;           ///< `none` if any thread can serve the call.
  std::optional<Time> recheck;                    ///< When a condition that it checked may change by itself.
  std::uint64_t commit = 0;                       ///< The one that it made, or else the one that it saw.
  JournalWriter::Place* journal_place = nullptr;  ///< Reserved by its commit.
  std::vector<vm::Change> changes;
};

}  // namespace troupe::detail
