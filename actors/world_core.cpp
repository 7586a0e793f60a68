#include "actors/world_core.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "actors/collector_actor.hpp"
#include "actors/flow_actor.hpp"
#include "actors/pump.hpp"
#include "actors/world_actor.hpp"
#include "core/insist.hpp"
#include "core/on_last_release.hpp"

namespace troupe::actors {

WorldCore::WorldCore(const std::shared_ptr<RuntimeCore>& runtime, const std::shared_ptr<const detail::Setup>& setup)
    : Environment(setup->plan, runtime->next_world_id(), setup->plan->seed ? *setup->plan->seed : runtime->entropy(),
                  setup->has_kinds() ? std::make_shared<CollectorSink>(runtime) : nullptr),
      runtime(runtime),
      lockstep(plan->lockstep),
      admission(setup, [this] { send(*addresses.collector(), CollectorActor::Quiet{}); }, runtime->system) {}

std::shared_ptr<WorldCore> WorldCore::start(const std::shared_ptr<RuntimeCore>& runtime, const Story& story,
                                            const detail::WorldPlan& plan) {
  auto core = std::make_shared<WorldCore>(runtime, detail::Setup::for_world(story, plan));
  // A runtime or a loop may stop the world as soon as it knows of it. The lease makes that wait for the launch.
  std::optional<Lease> launching;
  core->admission.gate.exclusive([&](Lease lease) { launching = std::move(lease); });
  const auto serve_on = [&](const std::shared_ptr<detail::Pump>& pump) {
    if (pump) pump->serve(core);
  };
  std::ranges::for_each(core->admission.setup(*launching)->binding_pumps, serve_on);
  serve_on(plan.event_pump);
  for (std::size_t index = 0; index < plan.kinds.size(); ++index) serve_on(plan.kind(index).pinned);
  if (!runtime->worlds.add(core)) throw Error(ErrorCode::Gone, "the runtime has been destroyed");
  core->addresses.launch(core, *launching);
  return core;
}

FlowPtr WorldCore::spawn(const SpawnOptions& options) {
  auto flow = std::make_shared<FlowActor>(shared_from_this(), options.key);
  // The table admits no flow while a load is pending, so the setup and the era stay as they are meanwhile.
  addresses.flows.add(flow, [&](FlowId flow_id) {
    flow->prepare(flow_id, *admission.latest_setup(), options);
    runtime->system.spawn(flow);
  });
  if (lockstep || options.asleep_until) wake(flow->id());
  return flow;
}

FlowPtr WorldCore::restore(FlowId saved_id, const std::string& key, std::uint32_t era,
                           const std::function<void(const FlowPtr&)>& first) {
  auto flow = detail::insist([&] { return std::make_shared<FlowActor>(shared_from_this(), key); });
  addresses.flows.restore(flow, saved_id, [&](FlowId flow_id) {
    flow->prepare(flow_id, era);
    runtime->system.spawn(flow);
    first(flow);
  });
  return flow;
}

void WorldCore::wake(FlowId flow) {
  if (lockstep) return addresses.flows.mark_due({flow, true});
  if (const FlowPtr found = addresses.flows.find(flow))
    admission.submit(found, FlowActor::Wake{.changed = true}, Lane::Readers);
}

void WorldCore::clock_moved() {
  if (lockstep) return;
  // Another thread may still be starting the world, so it has a world actor only once the gate gives a pass.
  admission.gate.enter_later([self = shared_from_this()](Pass pass) {
    send(*self->addresses.world(), WorldActor::ClockMoved{{std::move(pass)}});
  });
}

void WorldCore::emit(Event event) {
  event.world = id;
  if (!plan->event_pump) {
    subscribers.send(event);
    return Environment::emit(std::move(event));
  }
  // A save has only the cues that the loop has yet to give. The other listeners have heard them.
  if (!event.restored) {
    subscribers.send(event);
    if (plan->on_event) Environment::emit(detail::insist([&] { return event; }));
  }
  backlog.add(std::move(event));
}

void WorldCore::fail_call(const Resolver& resolver, const std::string& reason) const { resolver.fail(reason); }

bool WorldCore::superseded(const TurnId& turn) const {
  if (detail::Eras::is_earlier(turn.era, admission.era())) return true;
  const FlowPtr flow = addresses.flows.find(turn.flow);
  return flow && flow->era() != turn.era;
}

Future<void> WorldCore::stop() {
  Future<void> future;
  Reply<void> reply(future);
  std::unique_lock lock(stop_mutex_);
  if (stopped_) {
    reply(std::monostate{});
    return future;
  }
  stop_replies_.push_back(std::move(reply));
  const bool first = !std::exchange(stopping_, true);
  lock.unlock();
  if (!first) return future;
  const auto begin = [self = shared_from_this()](const Lease& lease) {
    if (!self->roots) return self->shut_down(lease);
    // A collection holds no pass, so one that was asked for earlier may still be under way.
    detail::insist([&] { CollectorActor::collect(*self, [self, lease] { self->shut_down(lease); }); });
  };
  admission.gate.exclusive(detail::insist([&] { return std::function<void(Lease)>(begin); }));
  return future;
}

void WorldCore::shut_down(const Lease& lease) {
  admission.gate.shut(lease);
  const auto on_stopped = [self = shared_from_this()] {
    self->runtime->worlds.remove(*self);
    self->observers.clear();  // They may hold the world itself.
    std::unique_lock lock(self->stop_mutex_);
    self->stopped_ = true;
    std::vector<Reply<void>> replies = std::move(self->stop_replies_);
    lock.unlock();
    for (Reply<void>& reply : replies) reply(std::monostate{});
  };
  addresses.quit_all({detail::on_last_release(on_stopped)}, lease);
}

}  // namespace troupe::actors
