#pragma once

// Running the host's code for a step, so that nothing it throws gets further than its own flow.

#include <exception>
#include <functional>
#include <optional>
#include <string>

#include "core/flow_record.hpp"
#include "core/resource_store.hpp"

namespace troupe::detail {

/// What the exception being handled says.
std::string current_exception_message();

/// The step that is calling the host.
struct Caller {
  [[nodiscard]] Call call() const { return {HostContext(now, setup.plan->context), flow.id, flow.key}; }

  const Setup& setup;
  const FlowRecord& flow;
  vm::Machine& machine;
  vm::Holder* holder;  ///< Null in a world without kinds.
  Time now;
};

/// The registry on whose thread the call that a machine has stopped at must be served, or `none` if any thread can.
std::uint32_t registry_for(const Setup& setup, vm::Machine& machine);

/// Serves that call, and answers or faults the machine. `stores` are those of the kinds that it uses, in the order of
/// `Route::registries` and with no activity yet. Returns the time at which the answer may change by itself, if any.
/// Only `bad_alloc` comes out of it.
std::optional<Time> serve_call(const Caller& caller, Stores stores);

/// Faults the step with the exception being handled.
void fault_binding(const Caller& caller, std::string_view name);

}  // namespace troupe::detail
