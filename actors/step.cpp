#include "actors/step.hpp"

#include <vector>

#include "actors/flow_actor.hpp"
#include "actors/registry_actor.hpp"

namespace troupe::actors {
namespace {

constexpr std::size_t most_pooled_steps = 256;

std::vector<std::unique_ptr<Step>>& step_pool() {
  thread_local std::vector<std::unique_ptr<Step>> pool;
  return pool;
}

}  // namespace

StepPtr Step::make() {
  auto& pool = step_pool();
  if (pool.empty()) return StepPtr(new Step);
  StepPtr step(pool.back().release());
  pool.pop_back();
  return step;
}

void RecycleStep::operator()(Step* step) const {
  std::unique_ptr<Step> owned(step);
  std::destroy_at(&step->errand);
  std::construct_at(&step->errand);
  if (step->machine.worth_keeping() && step_pool().size() < most_pooled_steps) step_pool().push_back(std::move(owned));
}

detail::Caller Step::caller() {
  WorldCore& core = *errand.core;
  if (!errand.now) errand.now = core.runtime->now();
  return {*core.setup, errand.flow->record(), machine, core.holder(), *errand.now};
}

void Step::serve(detail::ResourceStore* store) {
  const bool for_condition = machine.checking_condition();
  const std::optional<Time> recheck = serve_call(caller(), store);
  if (recheck && for_condition) errand.recheck = std::min(*recheck, errand.recheck.value_or(*recheck));
  // Having read nothing yet, the step can go on from the newest version, which is the least likely to go stale.
  if (!has_world() && machine.view().reads().empty()) {
    errand.core->version.refresh(version);
    machine.share_world(*version);
  }
}

Step::Need Step::run() {
  const detail::Setup& setup = *errand.core->setup;
  while (true) {
    switch (machine.run()) {
    case vm::Stop::Finished: return Need::Nothing;
    case vm::Stop::Yielded: return Need::Breather;
    case vm::Stop::NeedsWorld: return Need::World;
    case vm::Stop::Calling:
      // A tick's actions run in flow order. No resource changes until they begin, so its queries need not wait.
      if (errand.tick != nullptr && !has_world() && setup.rules.links[machine.called()] == vm::Link::Action)
        return Need::World;
      errand.registry = registry_for(setup, machine);
      if (errand.registry == story::none)
        serve(nullptr);
      else if (!RegistryActor::call_now(*this))
        return Need::Registry;
    }
  }
}

}  // namespace troupe::actors
