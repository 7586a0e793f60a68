#include "actors/load_coordinator.hpp"

#include <algorithm>

#include "actors/access.hpp"
#include "actors/collector_actor.hpp"
#include "actors/flow_actor.hpp"
#include "actors/registry_actor.hpp"
#include "actors/world_actor.hpp"

namespace troupe::actors {

LoadCoordinator::LoadCoordinator(std::shared_ptr<WorldCore> core, Job job)
    : Actor(64), core_(std::move(core)), job_(std::move(job)) {
  if (!job_.setup) job_.setup = core_->setup;
}

void LoadCoordinator::start(const std::shared_ptr<WorldCore>& core, Job job) {
  const auto self = std::make_shared<LoadCoordinator>(core, std::move(job));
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

void LoadCoordinator::read() {
  using Living = detail::Rehydration::Living;
  try {
    const save::Stage stage = stage_of(*job_.setup);
    loaded_ = job_.into == Into::Entries ? save::read_entries(stage, job_.saves, job_.options)
              : whole()                  ? save::read_world(stage, job_.saves.front(), job_.options)
                                         : save::read_flow(stage, job_.saves.front(), job_.options);
    rehydration_.emplace(*job_.setup, loaded_, job_.options, job_.into == Into::World ? Living::Replace : Living::Keep);
  } catch (...) {
    return end(detail::current_error());
  }
  job_.saves = {};
  if (job_.into != Into::Entries) era_ = ++core_->eras;
  if (whole()) return despawn_others();
  rebind_next();
}

void LoadCoordinator::despawn_others() {
  core_->era = era_;
  std::size_t despawned = 0;
  for (const FlowPtr& flow : core_->roster.all()) {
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
    send(*core_->registries[registry_++], RegistryActor::Rebind{shared_from_this()});
    return await(1, &LoadCoordinator::rebind_next);
  }
  if (job_.into == Into::World) core_->orphans = std::make_shared<detail::OrphanRecipes>();
  report_ = rehydration_->finish(*core_->orphans);
  if (job_.into >= Into::Flow) return install_one();
  install_world();
}

void LoadCoordinator::install_world() {
  {
    const std::scoped_lock lock(core_->mutex);
    replaced_ = std::exchange(core_->setup, job_.setup);
  }
  core_->roster.count_from(FlowId{loaded_.spawned}, whole());
  send(*core_->world, WorldActor::Install{shared_from_this(), whole()});
  await(1, whole() ? &LoadCoordinator::install_flows : &LoadCoordinator::succeed);
}

void LoadCoordinator::install(const FlowPtr& flow, save::LoadedFlow& loaded) {
  const std::uint64_t sequence = core_->version.get()->sequence;
  send(*flow, FlowActor::Install{
                  {}, shared_from_this(), std::make_unique<vm::FlowState>(detail::settled(loaded, sequence)), era_});
}

void LoadCoordinator::install_flows() {
  for (save::LoadedFlow& loaded : loaded_.flows) {
    if (const FlowPtr survivor = core_->roster.find(loaded.id)) {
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
  if (core_->collector)
    send(*core_->collector, CollectorActor::Collect{[self = shared_from_this()] { send(*self, Done{}); }});
  await(core_->collector ? 1 : 0, &LoadCoordinator::succeed);
}

void LoadCoordinator::succeed() { end(LoadResult{std::move(loaded_.report), std::move(report_)}); }

void LoadCoordinator::end(Result<LoadResult> result) {
  if (job_.into == Into::Flow && !result) send(*job_.flow, FlowActor::Written{});
  rehydration_.reset();
  job_.no_spawning = nullptr;
  job_.lease = nullptr;
  std::exchange(job_.answer, nullptr)(std::move(result), job_.flow);
  job_.pass = nullptr;
  quit();
}

// The other actors' parts.

void RegistryActor::receive(Rebind& rebind) {
  store_->activity().clear();
  rebind.coordinator->rehydration().rebind(*store_, HostContext(core_->runtime->now(), core_->plan->context));
  store_->mint_from(detail::token_base(core_->runtime->entropy()));
  // The flow may wake as soon as it has its state, and that record must not come before its tokens' recipes.
  if (core_->journal && rebind.coordinator->into() == LoadCoordinator::Into::Flow) write_journal();
  wake_readers();
  send(*rebind.coordinator, LoadCoordinator::Done{});
}

void WorldActor::receive(Install& install) {
  const vm::Rules& rules = core_->setup->rules;
  const std::vector<save::CellValue>& cells = install.coordinator->loaded().world;
  if (install.whole) {
    const detail::WorldSwap swap(rules, state_, cells);
    sleepers_ = {};
    const vm::Version defaults(static_cast<std::uint32_t>(rules.scopes.size()));
    version_ = std::make_shared<vm::Version>(defaults.after(state_, swap.changes));
    core_->version.publish(version_);
    if (core_->roots) core_->roots->report(swap.roots, false);
  } else {
    for (const save::CellValue& loaded : cells) {
      changes_.push_back({loaded.cell, detail::cell_value(rules, state_.state, loaded.cell), loaded.value});
      store(rules, state_.state, loaded);
    }
    commit(true, std::nullopt);
  }
  send(*install.coordinator, LoadCoordinator::Done{});
}

void FlowActor::receive(LoadState& request) {
  set_busy(true);
  const auto reply = std::make_shared<Reply<LoadResult>>(std::move(request.reply));
  LoadCoordinator::start(
      core_, {.into = LoadCoordinator::Into::Flow,
              .saves = {std::move(request.save)},
              .options = std::move(*request.options),
              .answer = [reply](Result<LoadResult> result, const FlowPtr& /*flow*/) { (*reply)(std::move(result)); },
              .flow = shared_from_this(),
              .pass = std::make_shared<Pass>(std::move(request.pass))});
}

void FlowActor::receive(Install& install) {
  set_busy(false);
  forget_waits();
  record_.state = std::move(*install.state);
  era_ = record_.era = install.era;
  report_roots(false);
  recheck_conditions();
  if (core_->lockstep && record_.state.status == Status::Ready) schedule_checks(0);
  if (record_.state.status == Status::Waiting) announce_again();
  send(*install.coordinator, LoadCoordinator::Done{});
}

/// Whatever the host began for the call is lost with the process or the state that was replaced.
void FlowActor::announce_again() {
  const detail::Setup& setup = *core_->setup;
  const detail::Binding& binding = *setup.routes[setup.program().code[record_.state.position->next].a].binding;
  Turn turn = record_.last_turn(setup, core_->holder());
  if (core_->has_listener()) core_->emit({.what = turn});
  if (!binding.invoke) return;
  const Resolver resolver(RuntimeAccess::flow(shared_from_this()), turn.id, true);
  Call call(HostContext(core_->runtime->now(), core_->plan->context), id(), key());
  detail::CallAccess::resolver(call) = &resolver;
  try {
    binding.invoke(call, turn.call->arguments);
  } catch (...) {
    resolver.fail(detail::current_exception_message());
  }
}

}  // namespace troupe::actors
