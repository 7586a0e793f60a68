#include "actors/step.hpp"

#include <utility>
#include <vector>

#include "actors/flow_actor.hpp"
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
  if (pool.empty()) return StepPtr(new ActorStep);
  StepPtr step(pool.back().release());
  pool.pop_back();
  return step;
}

void RecycleStep::operator()(ActorStep* step) const {
  std::unique_ptr<ActorStep> owned(step);
  std::destroy_at(&step->trip);
  std::construct_at(&step->trip);
  if (step->machine.worth_keeping() && step_pool().size() < most_pooled_steps) step_pool().push_back(std::move(owned));
}

Permit ActorStep::permit() const { return trip.tick != nullptr ? Permit(trip.tick->lease()) : Permit(trip.pass); }

FlowActor& ActorStep::flow_actor() const { return static_cast<FlowActor&>(*flow); }

void ActorStep::begin(WorldCore& world, detail::FlowOwner& owner, vm::Request&& request, detail::StepOptions how) {
  const detail::Setup& current = *world.admission.setup(permit());
  how.may_run_again = current.rules.shares_state || world.lockstep;
  pipeline::begin(*this, world, current, owner, std::move(request), how);
  world.version.refresh(version);
  machine.share_world(*version);
}

ActorStep::Need ActorStep::run() {
  Need need = pipeline::run(*this);
  for (; need == Need::Call; need = pipeline::run(*this)) {
    if (registry == story::none)
      serve(nullptr);
    else if (!RegistryActor::call_now(*this))
      break;
  }
  return need;
}

void ActorStep::serve(detail::RegistryOwner* owner) {
  pipeline::serve(*this, {&owner, owner != nullptr ? 1U : 0U});
  // Having read nothing yet, the step can go on from the newest version, which is the least likely to go stale.
  if (!has_world() && machine.view().reads().empty()) {
    core().version.refresh(version);
    machine.share_world(*version);
  }
}

}  // namespace troupe::actors
