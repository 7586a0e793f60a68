#include "actors/load_coordinator.hpp"

#include <utility>

#include "actors/collector_actor.hpp"
#include "actors/flow_actor.hpp"
#include "actors/registry_actor.hpp"
#include "actors/world_actor.hpp"
#include "core/insist.hpp"

namespace troupe::actors {

using detail::insist;

LoadCoordinator::LoadCoordinator(std::shared_ptr<WorldCore> core, Job job, Held held)
    : Actor(64), core_(std::move(core)), job_(std::move(job)), held_(std::move(held)) {}

void LoadCoordinator::start(const std::shared_ptr<WorldCore>& core, Job job, Held held) {
  const auto self = insist([&] { return std::make_shared<LoadCoordinator>(core, std::move(job), std::move(held)); });
  core->runtime->system.spawn(self);
  send(*self, Begin{});
}

Permit LoadCoordinator::permit() const {
  return std::visit([](const auto& held) { return Permit(held); }, held_);
}

void LoadCoordinator::receive(Begin& /*begin*/) {
  detail::LoadRequest request{job_.into, job_.setup ? job_.setup : core_->admission.setup(permit()),
                              std::move(job_.options)};
  if (job_.into == detail::LoadInto::Entries)
    request.entries = job_.saves;
  else
    request.save = job_.saves.front();
  if (job_.flow) {
    request.flow = job_.flow->id();
    request.key = job_.flow->key();
  }
  try {
    plan_ = std::make_unique<detail::LoadPlan>(*core_, std::move(request), core_->admission.orphans(permit()));
  } catch (...) {
    return end(detail::current_error());
  }
  job_.saves = {};
  go_on();
}

void LoadCoordinator::receive(Done& done) {
  if (done.plan) plan_ = std::move(done.plan);
  if (--awaited_ == 0) go_on();
}

void LoadCoordinator::go_on() {
  try {
    while (const auto phase = insist([&] { return plan_->next(); })) {
      awaited_ = begin_phase(*phase);
      if (awaited_ > 0) return;
    }
  } catch (...) {  // A new flow's key may be taken.
    plan_ = nullptr;
    return end(detail::current_error());
  }
  end(insist([&] { return plan_->finish(); }));
}

void LoadCoordinator::end(Result<LoadResult> result) {
  if (job_.into == detail::LoadInto::Flow && !result) send(*job_.flow, FlowActor::LoadFailed{});
  job_.no_spawning = nullptr;
  job_.pause = nullptr;
  // The lease ends before the answer, as a tick's does. A pass lasts until after it, as any request's does.
  if (std::holds_alternative<Lease>(held_)) held_ = Pass{};
  detail::contain_errors([&] { std::exchange(job_.answer, nullptr)(std::move(result), job_.flow); });
  held_ = Pass{};
  quit();
}

std::size_t LoadCoordinator::begin_phase(detail::LoadPlan::Phase phase) {
  using enum detail::LoadPlan::Phase;
  switch (phase) {
  case DespawnOthers: return despawn_others();
  case Rebind: return rebind();
  case InstallWorld: return install_world();
  case InstallFlows: return plan_->replaces_world() ? install_flows() : install_one_flow();
  case Collect: return collect();
  }
  return 0;
}

std::size_t LoadCoordinator::despawn_others() {
  const std::vector<FlowPtr> flows = core_->addresses.flows.all();  // The last thing that may fail the load.
  era_ = plan_->begins_era() ? core_->admission.begin_world_era(lease()) : core_->admission.era();
  std::size_t despawned = 0;
  for (const FlowPtr& flow : flows) {
    if (plan_->keeps(flow->id(), flow->key())) continue;
    Future<void> gone;
    send(*flow, FlowActor::Despawn{.reply = insist([&] { return Reply<void>(gone); })});
    insist([&] { gone.then([self = shared_from_this()](const Result<void>& /*result*/) { send(*self, Done{}); }); });
    ++despawned;
  }
  return despawned;
}

std::size_t LoadCoordinator::rebind() {
  RegistryActor& registry = *core_->addresses.registry(plan_->registry());
  send(registry, RegistryActor::Rebind{shared_from_this(), std::move(plan_)});
  return 1;
}

std::size_t LoadCoordinator::install_world() {
  replaced_ = core_->admission.replace(lease(), plan_->setup(), plan_->orphans());
  core_->addresses.flows.count_from(plan_->last_flow(), plan_->replaces_world());
  send(*core_->addresses.world(), WorldActor::Install{shared_from_this(), std::move(plan_)});
  return 1;
}

std::size_t LoadCoordinator::install_flows() {
  plan_->restore_world_cues(era_);
  for (save::LoadedFlow& loaded : plan_->flows()) install(core_->addresses.flows.find(loaded.id), loaded, loaded.key);
  return plan_->flows().size();
}

std::size_t LoadCoordinator::install_one_flow() {
  era_ = core_->admission.begin_flow_era(permit());
  job_.flow = install(job_.flow, plan_->flows().front(), job_.key);
  plan_->note_target(job_.flow->id(), job_.flow->key());
  return 1;
}

FlowPtr LoadCoordinator::install(FlowPtr flow, save::LoadedFlow& loaded, const std::string& key) {
  FlowActor::Install message{.coordinator = shared_from_this(),
                             .setup = plan_->setup().get(),
                             .state = insist([] { return std::make_unique<vm::FlowState>(); }),
                             .era = flow && !plan_->begins_era() ? flow->era() : era_,
                             .own_plan = plan_->replaces_world() ? nullptr : plan_.get()};
  *message.state = plan_->take_state(loaded);
  const auto deliver = [&](const FlowPtr& receiver) { send(*receiver, std::move(message)); };
  if (!flow) return core_->restore(loaded.id, key, era_, std::cref(deliver));
  deliver(flow);
  return flow;
}

std::size_t LoadCoordinator::collect() {
  insist([&] { CollectorActor::collect(*core_, [self = shared_from_this()] { send(*self, Done{}); }); });
  return 1;
}

}  // namespace troupe::actors
