#include "actors/world_core.hpp"

#include "actors/collector_actor.hpp"
#include "actors/flow_actor.hpp"
#include "actors/pump.hpp"
#include "actors/registry_actor.hpp"
#include "actors/world_actor.hpp"
#include "core/rehydration.hpp"

namespace troupe::actors {

void PublishedVersion::publish(VersionPtr version) {
  const std::scoped_lock lock(mutex_);
  version_.swap(version);
  newest_.store(version_.get(), std::memory_order_release);
}

VersionPtr PublishedVersion::get() const {
  const std::scoped_lock lock(mutex_);
  return version_;
}

WorldCore::WorldCore(std::shared_ptr<RuntimeCore> runtime, std::shared_ptr<const detail::Setup> setup)
    : runtime(std::move(runtime)),
      plan(setup->plan),
      id(this->runtime->next_world_id()),
      seed(plan->seed ? *plan->seed : this->runtime->entropy()),
      lockstep(plan->lockstep),
      journal(plan->journal ? std::make_unique<JournalQueue>(plan->journal) : nullptr),
      setup(std::move(setup)),
      orphans(std::make_shared<detail::OrphanRecipes>()),
      gate([this] { send(*collector, CollectorActor::Quiet{}); }) {}

std::shared_ptr<WorldCore> WorldCore::start(const std::shared_ptr<RuntimeCore>& runtime, const Story& story,
                                            const detail::WorldPlan& plan) {
  auto core = std::make_shared<WorldCore>(
      runtime, std::make_shared<detail::Setup>(story, std::make_shared<detail::WorldPlan>(plan)));
  // A runtime or a loop may stop the world as soon as it knows of it. The lease makes that wait for the launch.
  Lease launching;
  core->gate.exclusive([&](Lease lease) { launching = std::move(lease); });
  std::vector<std::shared_ptr<detail::Pump>> pumps = core->setup->binding_pumps;
  pumps.push_back(plan.event_pump);
  for (std::size_t index = 0; index < plan.kinds.size(); ++index) pumps.push_back(plan.kind(index).pinned);
  for (const auto& pump : pumps) {
    if (pump) pump->serve(core);
  }
  if (!runtime->add(core)) throw Error(ErrorCode::Gone, "the runtime has been destroyed");
  core->launch();
  return core;
}

void WorldCore::launch() {
  System& system = runtime->system;
  system.spawn(world = std::make_shared<WorldActor>(shared_from_this()));
  if (setup->has_kinds()) {
    system.spawn(collector = std::make_shared<CollectorActor>(shared_from_this()));
    roots = CollectorActor::sink(collector, runtime);
  }
  for (std::size_t index = 0; index < plan->kinds.size(); ++index) {
    const detail::ErasedKind& kind = plan->kind(index);
    auto store = std::make_unique<detail::ResourceStore>(kind, roots, retention.emplace_back(),
                                                         detail::token_base(runtime->entropy()));
    system.spawn(registries.emplace_back(std::make_shared<RegistryActor>(shared_from_this(), std::move(store))),
                 kind.pinned);
  }
  for (const auto& pump : setup->binding_pumps) {
    system.spawn(registries.emplace_back(std::make_shared<RegistryActor>(shared_from_this(), nullptr)), pump);
  }
}

std::shared_ptr<const detail::Setup> WorldCore::current_setup() const {
  const std::scoped_lock lock(mutex);
  return setup;
}

FlowPtr WorldCore::spawn(const SpawnOptions& options) {
  const auto flow = std::make_shared<FlowActor>(shared_from_this(), options.key);
  roster.add(flow, [&](FlowId flow_id) {
    flow->prepare(flow_id, *current_setup(), options);
    runtime->system.spawn(flow);
  });
  if (lockstep || options.asleep_until) flow->wake();
  return flow;
}

FlowPtr WorldCore::restore(FlowId saved_id, std::string key, std::uint32_t flow_era,
                           const std::function<void(const FlowPtr&)>& first) {
  auto flow = std::make_shared<FlowActor>(shared_from_this(), std::move(key));
  roster.restore(flow, saved_id, [&](FlowId flow_id) {
    flow->prepare(flow_id, flow_era);
    runtime->system.spawn(flow);
    first(flow);
  });
  return flow;
}

void WorldCore::wake(FlowId flow) {
  if (const FlowPtr found = roster.find(flow)) found->wake();
}

void WorldCore::emit(Event event) {
  event.world = id;
  subscribers.send(event);
  if (plan->on_event) detail::call_host([&] { plan->on_event(plan->event_pump ? event : std::move(event)); });
  if (plan->event_pump)
    plan->event_pump->post({std::move(event), shared_from_this(), era});  // NOLINT(bugprone-use-after-move)
}

bool WorldCore::superseded(const TurnId& turn) const {
  if (turn.era < era) return true;
  const FlowPtr flow = roster.find(turn.flow);
  return flow && flow->era() != turn.era;
}

Future<void> WorldCore::stop() {
  Future<void> future;
  Reply<void> reply(future);
  std::unique_lock lock(mutex);
  if (stopped_) {
    reply(std::monostate{});
    return future;
  }
  stop_replies_.push_back(std::move(reply));
  const bool first = !std::exchange(stopping_, true);
  lock.unlock();
  if (!first) return future;
  gate.exclusive([self = shared_from_this()](Lease lease) {
    if (!self->collector) return self->shut_down(std::move(lease));
    // A collection holds no pass, so one that was asked for earlier may still be under way.
    send(*self->collector, CollectorActor::Collect{[self, lease = std::move(lease)] { self->shut_down(lease); }});
  });
  return future;
}

void WorldCore::shut_down(Lease /*lease*/) {  // NOLINT(performance-unnecessary-value-param)
  gate.shut();
  const Quit quit{std::shared_ptr<const void>(this, [self = shared_from_this()](const void*) {
    self->runtime->remove(self->id);
    self->observers.clear();  // They may hold the world itself.
    std::unique_lock lock(self->mutex);
    self->stopped_ = true;
    std::vector<Reply<void>> replies = std::move(self->stop_replies_);
    lock.unlock();
    for (Reply<void>& reply : replies) reply(std::monostate{});
  })};
  for (const FlowPtr& flow : roster.close()) send(*flow, quit);
  for (const auto& registry : registries) send(*registry, quit);
  if (collector) send(*collector, quit);
  if (world) send(*world, quit);
}

}  // namespace troupe::actors
