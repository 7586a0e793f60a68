#include "actors/waking.hpp"

#include <utility>
#include <vector>

#include "actors/flow_actor.hpp"
#include "actors/registry_actor.hpp"
#include "actors/world_actor.hpp"

namespace troupe::actors {

bool Waking::take(Conditions condition) {
  return (std::exchange(due_, static_cast<std::uint8_t>(due_ & ~condition)) & condition) != 0;
}

std::optional<vm::Request> Waking::next_check(const vm::FlowState& state) {
  if (!state.watch) take(OfHost);
  if (take(OfStory) && state.wakes_by_itself()) return vm::Request{.pace = state.pace};
  return take(OfHost) ? std::optional(vm::Request{.kind = vm::Request::Kind::Watch, .pace = state.pace}) : std::nullopt;
}

void Waking::before_step(FlowActor& flow, vm::Request::Kind kind) {
  const vm::FlowState& state = flow.record.state;
  if (kind == vm::Request::Kind::Watch) {
    if (!state.wakes_by_itself()) forget_waits(flow);
  } else if (kind != vm::Request::Kind::Call) {
    forget_waits(flow);
    if (state.watch) due_ |= OfHost;
  }
}

void Waking::after_abandoning(FlowActor& flow, const ActorStep& step) {
  known_to_registries_ |= step.trip.watching_registries;
  before_step(flow, step.machine.request().kind);
}

void Waking::after_step(FlowActor& flow, const ActorStep& step, bool changed_locals) {
  known_to_registries_ |= step.trip.watching_registries;
  if (step.machine.awaits()) await_change(flow, step);
  const vm::FlowState& state = flow.record.state;
  const bool woke = step.machine.woke();
  if (step.is_call()) {
    if (changed_locals && flow.record.has_conditions()) schedule(flow, Both);
  } else if (woke && state.watch) {
    schedule(flow, OfHost);
  } else if (due_ != None || (woke && state.status == Status::Ready && flow.core().lockstep)) {
    schedule(flow, None);
  }
}

void Waking::after_edit(FlowActor& flow, detail::FlowEdit edit) {
  // A tick also advances each flow that is ready, so in a lockstep world one may be due with nothing to check.
  const bool lockstep = flow.core().lockstep;
  const detail::FlowRecord& record = flow.record;
  switch (edit) {
  case detail::FlowEdit::Reset:
    if (lockstep || record.has_conditions()) schedule(flow, Both);
    break;
  case detail::FlowEdit::VariableSet:
    if (record.has_conditions()) schedule(flow, Both);
    break;
  case detail::FlowEdit::Watched: schedule(flow, OfHost); break;
  case detail::FlowEdit::Unwatched:
    if (lockstep) schedule(flow, None);
    break;
  case detail::FlowEdit::Loaded:
    forget_waits(flow);
    if (record.has_conditions() || (lockstep && record.state.status == Status::Ready)) schedule(flow, Both);
    break;
  case detail::FlowEdit::Despawned: forget_waits(flow); break;
  }
}

void Waking::schedule(FlowActor& flow, Conditions conditions) {
  due_ |= conditions;
  WorldCore& core = flow.core();
  if (core.lockstep) return core.addresses.flows.mark_due({flow.id()});
  core.admission.submit(flow.shared_from_this(), FlowActor::Wake{}, Lane::Readers);
}

/// The step has found a condition false, so the world is to wake the flow when something that it read changes.
void Waking::await_change(FlowActor& flow, const ActorStep& step) {
  const vm::CellSet& cells = step.machine.awaited();
  if (cells.empty() && !step.recheck) return;
  known_to_world_ = true;
  WorldCore& core = flow.core();
  send(*core.addresses.world(),
       WorldActor::Await{.flow = flow.id(),
                         .cells = detail::insist([&] { return std::vector(cells.begin(), cells.end()); }),
                         .seen = step.version,
                         .time = step.recheck,
                         .pass = core.admission.gate.enter_under(step.permit())});
}

/// So that it is not woken for what an earlier condition read. Any condition that remains must be checked again.
void Waking::forget_waits(FlowActor& flow) {
  const WorldCore& core = flow.core();
  if (std::exchange(known_to_world_, false)) send(*core.addresses.world(), Forget{{}, flow.id()});
  for (std::size_t index = 0; known_to_registries_ != 0 && index < core.plan->kinds.size(); ++index) {
    if ((known_to_registries_ & registry_bit(index)) != 0)
      send(*core.addresses.registry(index), RegistryActor::Forget{flow.id()});
  }
  known_to_registries_ = 0;
}

}  // namespace troupe::actors
