#include "actors/load_coordinator.hpp"

#include <algorithm>

#include "actors/collector_actor.hpp"
#include "actors/flow_actor.hpp"
#include "actors/registry_actor.hpp"
#include "actors/world_actor.hpp"

namespace troupe::actors {

LoadCoordinator::LoadCoordinator(std::shared_ptr<WorldCore> core, Job job, Held held)
    : Actor(64), core_(std::move(core)), job_(std::move(job)), held_(std::move(held)) {
  if (!job_.setup) job_.setup = core_->admission.setup(permit());
}

Permit LoadCoordinator::permit() const {
  return std::visit([](const auto& held) { return Permit(held); }, held_);
}

void LoadCoordinator::start(const std::shared_ptr<WorldCore>& core, Job job, Held held) {
  const auto self = std::make_shared<LoadCoordinator>(core, std::move(job), std::move(held));
  core->runtime->system.spawn(self);
  send(*self, Done{});
}

void LoadCoordinator::await(std::size_t count, Phase next) {
  awaited_ = count;
  next_ = next;
  if (count == 0) (this->*next)();
}

void LoadCoordinator::receive(Done& /*done*/) {
  if (--awaited_ == 0) (this->*next_)();
}

void LoadCoordinator::receive(Rebound& rebound) {
  rehydration_ = std::move(rebound.rehydration);
  rebind_next();
}

void LoadCoordinator::read() {
  using Living = detail::Rehydration::Living;
  try {
    const save::Stage stage = stage_of(*job_.setup);
    loaded_ = job_.into == Into::Entries ? save::read_entries(stage, job_.saves, job_.options)
              : whole()                  ? save::read_world(stage, job_.saves.front(), job_.options)
                                         : save::read_flow(stage, job_.saves.front(), job_.options);
    rehydration_ = std::make_unique<detail::Rehydration>(*job_.setup, loaded_, job_.options,
                                                         job_.into == Into::World ? Living::Replace : Living::Keep);
  } catch (...) {
    return end(detail::current_error());
  }
  job_.saves = {};
  if (job_.into >= Into::Flow) era_ = core_->admission.begin_flow_era(permit());
  if (whole()) return despawn_others();
  rebind_next();
}

void LoadCoordinator::despawn_others() {
  era_ = core_->admission.begin_world_era(std::get<Lease>(held_));
  std::size_t despawned = 0;
  for (const FlowPtr& flow : core_->addresses.flows.all()) {
    const auto saved = std::ranges::lower_bound(loaded_.flows, flow->id(), {}, &save::LoadedFlow::id);
    if (saved != loaded_.flows.end() && saved->id == flow->id() && saved->key == flow->key()) continue;
    Future<void> gone;
    send(*flow, FlowActor::Despawn{.reply = Reply<void>(gone)});
    gone.then([self = shared_from_this()](const Result<void>& /*result*/) { send(*self, Done{}); });
    ++despawned;
  }
  await(despawned, &LoadCoordinator::rebind_next);
}

/// One kind at a time, so that each sees what the earlier ones put in the entity remap.
void LoadCoordinator::rebind_next() {
  const std::vector<detail::KindId>& kinds = job_.setup->kind_ids;
  while (registry_ < kinds.size() && !rehydration_->involves(kinds[registry_])) ++registry_;
  if (registry_ < kinds.size()) {
    return send(*core_->addresses.registry(registry_++),
                RegistryActor::Rebind{shared_from_this(), std::move(rehydration_), job_.into == Into::Flow});
  }
  if (job_.into == Into::World) core_->admission.drop_orphans(std::get<Lease>(held_));
  report_ = rehydration_->finish(*core_->admission.orphans(permit()));
  if (job_.into >= Into::Flow) return install_one();
  install_world();
}

void LoadCoordinator::install_world() {
  replaced_ = core_->admission.replace_setup(std::get<Lease>(held_), job_.setup);
  core_->addresses.flows.count_from(FlowId{loaded_.spawned}, whole());
  send(*core_->addresses.world(),
       WorldActor::Install{shared_from_this(), job_.setup.get(), std::move(loaded_.world), whole()});
  await(1, whole() ? &LoadCoordinator::install_flows : &LoadCoordinator::succeed);
}

void LoadCoordinator::install(const FlowPtr& flow, save::LoadedFlow& loaded) {
  const std::uint64_t sequence = core_->version.get()->sequence;
  send(*flow, FlowActor::Install{{},
                                 shared_from_this(),
                                 job_.setup.get(),
                                 std::make_unique<vm::FlowState>(detail::settled(loaded, sequence)),
                                 era_});
}

void LoadCoordinator::install_flows() {
  for (save::LoadedFlow& loaded : loaded_.flows) {
    if (const FlowPtr survivor = core_->addresses.flows.find(loaded.id)) {
      install(survivor, loaded);
    } else {
      core_->restore(loaded.id, loaded.key, era_, [&](const FlowPtr& flow) { install(flow, loaded); });
    }
  }
  await(loaded_.flows.size(), &LoadCoordinator::collect);
}

void LoadCoordinator::install_one() {
  save::LoadedFlow& loaded = loaded_.flows.front();
  if (job_.flow) {
    install(job_.flow, loaded);
  } else {
    try {
      job_.flow = core_->restore(loaded.id, job_.key, era_, [&](const FlowPtr& flow) { install(flow, loaded); });
    } catch (const Error&) {
      return end(std::current_exception());
    }
  }
  loaded_.report.flows.front().flow = job_.flow->id();
  loaded_.report.flows.front().key = job_.flow->key();
  await(1, &LoadCoordinator::succeed);
}

/// What only the replaced state held is gone before any new step could find it.
void LoadCoordinator::collect() {
  rehydration_.reset();
  CollectorActor::collect(*core_, [self = shared_from_this()] { send(*self, Done{}); });
  await(1, &LoadCoordinator::succeed);
}

void LoadCoordinator::succeed() { end(LoadResult{std::move(loaded_.report), std::move(report_)}); }

void LoadCoordinator::end(Result<LoadResult> result) {
  if (job_.into == Into::Flow && !result) send(*job_.flow, FlowActor::LoadFailed{});
  rehydration_.reset();
  job_.no_spawning = nullptr;
  if (std::holds_alternative<Lease>(held_)) held_ = Pass{};
  std::exchange(job_.answer, nullptr)(std::move(result), job_.flow);
  held_ = Pass{};
  quit();
}

}  // namespace troupe::actors
