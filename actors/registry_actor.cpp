#include "actors/registry_actor.hpp"

#include <utility>

#include "actors/collector_actor.hpp"
#include "actors/flow_actor.hpp"
#include "actors/load_coordinator.hpp"
#include "actors/save_coordinator.hpp"
#include "actors/world_actor.hpp"

namespace troupe::actors {
namespace {

/// What a condition waits on when it has looked at every resource.
constexpr Sleepers::Subject any_resource = detail::ResourceStore::population - 1;

}  // namespace

RegistryActor::RegistryActor(std::shared_ptr<WorldCore> core, std::uint32_t index,
                             std::unique_ptr<detail::ResourceStore> resources)
    : Actor(64),
      RegistryOwner(std::move(resources)),
      core_(std::move(core)),
      index_(index),
      name_(store ? "registry " + store->kind().name : "pinned bindings") {}

/// A call that needs several goes to each in turn, and holds it.
RegistryActor& RegistryActor::next_for(const ActorStep& step) {
  const Addresses& addresses = step.core().addresses;
  for (const std::uint32_t index : step.route()) {
    if (!step.trip.holds.contains(*addresses.registry(index))) return *addresses.registry(index);
  }
  return *addresses.registry(step.registry);
}

void RegistryActor::call(StepPtr step) {
  RegistryActor& registry = next_for(*step);
  if (step->trip.holds.contains(registry)) return send(registry, ServeHolder{{std::move(step)}, {}});
  send(registry, Serve{std::move(step)});
}

bool RegistryActor::call_now(ActorStep& step) {
  RegistryActor& registry = next_for(step);
  return visit_now(registry, [&] { registry.serve(step); }, step.trip.holds.contains(registry));
}

void RegistryActor::serve(ActorStep& step) {
  ActorStep::Trip& trip = step.trip;
  trip.used_registry = true;
  trip.gathering_registries = index_ != step.registry;
  // Nothing comes between the steps that a tick runs in order.
  if (trip.gathering_registries || (step.machine.checking_pick() && step.has_world() && trip.tick == nullptr)) {
    trip.holds.add(*this);
    set_busy(true);
  }
  if (trip.gathering_registries) return;
  if (trip.tick == nullptr) step.options.now.reset();  // It may have waited since it last read the clock.
  boost::container::small_vector<RegistryOwner*, 4> owners;
  for (const std::uint32_t index : step.route())
    detail::insist([&] { owners.push_back(core_->addresses.registry(index).get()); });
  if (owners.empty()) owners.push_back(this);
  step.serve({owners.data(), owners.size()});
}

void RegistryActor::serve_pinned(ActorStep& step) {
  core_->backlog.call_all(step.flow->record.id, *pump());  // The flow's pinned cues were earlier in the story.
  step.trip.used_loop = true;
  serve(step);
}

void RegistryActor::receive(Summon& /*summon*/) { core_->addresses.world()->run_parked(index_); }

void RegistryActor::receive(Serve& call) {
  if (pump() == nullptr) {
    serve(*call.step);
    if (call.step->has_world()) return send(*core_->addresses.world(), Resume{{}, std::move(call.step)});
  } else {
    // The step goes on here for as long as it can, since a trip to a worker and back may take until the next frame.
    serve_pinned(*call.step);
    if (call.step->has_world()) return core_->addresses.world()->resume_on_loop(std::move(call.step), *this);
    if (call.step->run_on_loop(*this, true) == detail::Step::Need::Call && call.step->calls_pinned())
      return RegistryActor::call(std::move(call.step));
  }
  const FlowPtr flow = call.step->flow_actor().shared_from_this();
  send(*flow, Resume{{}, std::move(call.step)});
}

void RegistryActor::receive(Visit& visit) {
  pipeline::visit(*core_, *this, visit.work);
  visit.answer();
}

void RegistryActor::receive(Sweep& sweep) {
  pipeline::sweep(*core_, *this, *sweep.unreachable, sweep.snapshot);
  send(*core_->addresses.collector(), CollectorActor::Swept{});
}

void RegistryActor::receive(Forget& forget) { sleepers_.remove(forget.flow); }

void RegistryActor::receive(WriteRecipes& request) {
  const HostContext context(request.now, core_->plan->context);
  Result<save::RecipeBook> book = Reply<save::RecipeBook>::attempt([&] {
    if (!request.search) return recipes_in(*store, context, nullptr);
    request.search->visit(*store, context);
    return save::RecipeBook();
  });
  send(*request.coordinator, SaveCoordinator::RecipesWritten{std::move(book), std::move(request.search)});
}

void RegistryActor::receive(Rebind& rebind) {
  rebind.plan->rebind(*this);
  send(*rebind.coordinator, LoadCoordinator::Done{std::move(rebind.plan)});
}

void RegistryActor::receive(Quit& /*last*/) {
  store = nullptr;
  core_ = nullptr;
  quit();
}

// What an actor adds to the pipeline.

void RegistryActor::note_reader(detail::Step& step) {
  const FlowId flow = step.flow->record.id;
  static_cast<ActorStep&>(step).trip.watching_registries |= registry_bit(index_);
  for (const std::uint64_t id : store->activity().read) sleepers_.add(flow, id);
  if (store->activity().scanned) sleepers_.add(flow, any_resource);
}

void RegistryActor::wake_readers() {
  if (sleepers_.empty()) return;
  std::vector<FlowId> woken;
  sleepers_.changed(any_resource, woken);
  for (const std::uint64_t id : store->activity().written) sleepers_.changed(id, woken);
  for (const FlowId flow : woken) core_->wake(flow);
}

}  // namespace troupe::actors
