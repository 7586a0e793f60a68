#include "actors/registry_actor.hpp"

#include "actors/collector_actor.hpp"
#include "actors/flow_actor.hpp"
#include "actors/world_actor.hpp"

namespace troupe::actors {
namespace {

/// What a condition waits on when it has looked at every resource.
constexpr Sleepers::Subject any_resource = detail::ResourceStore::population - 1;

}  // namespace

RegistryActor::RegistryActor(std::shared_ptr<WorldCore> core, std::unique_ptr<detail::ResourceStore> store)
    : Actor(64),
      core_(std::move(core)),
      store_(std::move(store)),
      name_(store_ ? "registry " + store_->kind().name : "pinned bindings") {}

void RegistryActor::call(StepPtr step) {
  RegistryActor& registry = *step->errand.core->registries[step->errand.registry];
  send(registry, Serve{std::move(step)});
}

bool RegistryActor::call_now(Step& step) {
  RegistryActor& registry = *step.errand.core->registries[step.errand.registry];
  return visit_now(registry, [&] { registry.serve(step); });
}

void RegistryActor::serve(Step& step) {
  const bool for_condition = step.machine.checking_condition();
  if (step.errand.tick == nullptr) step.errand.now.reset();
  step.errand.used_registry = true;
  step.serve(store_.get());
  if (store_ && for_condition) {
    // Noted here, with the read itself, so that no write can fall between the two.
    const FlowId flow = step.errand.flow->id();
    step.errand.watching_registries |= registry_bit(step.errand.registry);
    for (const std::uint64_t id : store_->activity().read) sleepers_.add(flow, id);
    if (store_->activity().scanned) sleepers_.add(flow, any_resource);
  } else if (store_) {
    if (core_->journal) write_journal();
    wake_readers();
  }
}

void RegistryActor::receive(Serve& call) {
  serve(*call.step);
  if (call.step->has_world()) return send(*core_->world, Resume{{}, std::move(call.step)});
  const FlowPtr flow = call.step->errand.flow->shared_from_this();
  send(*flow, Resume{{}, std::move(call.step)});
}

void RegistryActor::receive(Visit& visit) {
  store_->activity().clear();
  visit.work(*store_);
  if (core_->journal) write_journal();
  wake_readers();
  visit.answer();
}

void RegistryActor::receive(Sweep& sweep) {
  store_->activity().clear();
  store_->sweep(*sweep.unreachable, sweep.snapshot);
  if (core_->journal) write_journal();
  wake_readers();
  send(*core_->collector, CollectorActor::Swept{});
}

void RegistryActor::receive(Forget& forget) { sleepers_.remove(forget.flow); }

void RegistryActor::wake_readers() {
  const std::vector<std::uint64_t>& written = store_->activity().written;
  if (sleepers_.empty() || written.empty()) return;
  std::vector<FlowId> woken;
  sleepers_.changed(any_resource, woken);
  for (const std::uint64_t id : written) sleepers_.changed(id, woken);
  for (const FlowId flow : woken) core_->wake(flow);
}

void RegistryActor::receive(Quit& /*last*/) {
  store_ = nullptr;
  core_ = nullptr;
  quit();
}

}  // namespace troupe::actors
