#include "actors/step.hpp"

#include <utility>
#include <vector>

#include "actors/flow_actor.hpp"
#include "actors/pump.hpp"
#include "actors/registry_actor.hpp"
#include "actors/tick.hpp"

namespace troupe::actors {
namespace {

constexpr std::size_t most_pooled_steps = 256;

std::vector<std::unique_ptr<ActorStep>>& step_pool() {
  thread_local std::vector<std::unique_ptr<ActorStep>> pool;
  return pool;
}

}  // namespace

StepPtr ActorStep::make() {
  auto& pool = step_pool();
  if (pool.empty()) return detail::insist([] { return StepPtr(new ActorStep); });
  StepPtr step(pool.back().release());
  pool.pop_back();
  return step;
}

void RecycleStep::operator()(ActorStep* step) const {
  std::unique_ptr<ActorStep> owned(step);
  // The turn's handles go before the pass does.
  if (!step->answer.ok() || !step->answer->cues.empty() || step->answer->call) step->answer = Turn{};
  std::destroy_at(&step->trip);
  std::construct_at(&step->trip);
  if (step->machine.worth_keeping() && step_pool().size() < most_pooled_steps)
    detail::insist([&] { step_pool().push_back(std::move(owned)); });
}

bool ActorStep::is_long() const {
  constexpr std::uint64_t instructions = 2000;  // A few microseconds, which is several commits across cores.
  return machine.work_done() >= instructions;
}

bool ActorStep::is_brief() const {
  constexpr std::uint64_t instructions = 256;  // About a microsecond. A binding may take any time.
  const bool calls_host = trip.called_binding || !machine.effects().empty() || machine.status() == Status::Waiting;
  return machine.work_done() < instructions && !calls_host;
}

Permit ActorStep::permit() const { return trip.tick != nullptr ? Permit(trip.tick->lease()) : Permit(trip.pass); }

FlowActor& ActorStep::flow_actor() const { return static_cast<FlowActor&>(*flow); }

void ActorStep::begin(WorldCore& world, detail::FlowOwner& owner, vm::Request&& request, detail::StepOptions how) {
  const detail::Setup& current = *world.admission.setup(permit());
  how.may_run_again = current.rules.logs_guards || world.lockstep;
  pipeline::begin(*this, world, current, owner, std::move(request), how);
  share_newest_version();
}

void ActorStep::share_newest_version() {
  if (setup->has_joint_routes) machine.expect_world();
  core().version.refresh(version);
  machine.share_world(*version);
}

bool ActorStep::call_needs_world() const {
  // The actions of the flows before it in its tick have yet to run.
  const bool too_early =
      trip.runs_ahead && (registry != story::none || setup->rules.links[machine.called()] != vm::Link::Pure);
  return too_early || route().size() > 1;
}

ActorStep::Need ActorStep::run_to_call() {
  if (!trip.gathering_registries && !machine.checking_pick()) trip.holds.release();
  const Need need = pipeline::run(*this);
  if (need == Need::Nothing) trip.holds.release();
  return need == Need::Call && !has_world() && call_needs_world() ? Need::World : need;
}

ActorStep::Need ActorStep::run() {
  Need need = run_to_call();
  for (; need == Need::Call; need = run_to_call()) {
    if (registry == story::none)
      serve({});
    else if (!RegistryActor::call_now(*this))
      break;
  }
  return need;
}

ActorStep::Need ActorStep::run_on_loop(RegistryActor& here, bool served) {
  Need need = run_to_call();
  for (; need == Need::Call; need = run_to_call()) {
    if (registry == story::none) {
      const detail::Binding* binding = setup->routes[machine.called()].binding;
      if (binding != nullptr && binding->type != BindingClass::Pure) break;
      serve({});
    } else {
      if (core().addresses.registry(registry).get() != &here || route().size() > 1) break;
      if (std::exchange(served, true) && !here.pump()->has_time()) break;
      here.serve_pinned(*this);
    }
  }
  return need;
}

bool ActorStep::calls_pinned() const {
  return registry != story::none && core().addresses.registry(registry)->pump() != nullptr;
}

bool ActorStep::is_observed() {
  if (environment->observers.empty()) return false;
  pipeline::list_changes(*this, Scope::World);
  const bool observed = environment->observers.observe_any(*setup, changes);
  changes.clear();
  return observed;
}

bool ActorStep::rewind() {
  if (machine.acted() || !options.may_run_again) return false;
  trip.gathering_registries = false;
  trip.holds.release();
  pipeline::begin(*this, *environment, *setup, *flow, machine.abandon(), detail::StepOptions(options));
  return true;
}

bool ActorStep::deserves_second_try() const {
  // A pick that a query checked runs again on the world in any case, and a pinned call would wait for another frame.
  return !trip.is_second_try && trip.tick == nullptr && machine.finished() && !machine.acted() &&
         options.may_run_again && !machine.checking_pick() && !trip.used_loop && is_long();
}

void ActorStep::begin_second_try() {
  trip.is_second_try = true;
  rewind();
  share_newest_version();
}

void ActorStep::serve(std::span<detail::RegistryOwner* const> owners) {
  trip.called_binding = true;
  pipeline::serve(*this, owners);
  // Having read nothing yet, the step can go on from the newest version, which is the least likely to go stale.
  if (!has_world() && machine.view().reads().empty() && !machine.view().has_buffered_writes()) share_newest_version();
}

}  // namespace troupe::actors
