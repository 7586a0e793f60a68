#include "core/load_plan.hpp"

#include <algorithm>
#include <utility>

#include "core/announce.hpp"
#include "core/host_calls.hpp"
#include "core/insist.hpp"
#include "core/loaded_state.hpp"
#include "core/pipeline.hpp"

namespace troupe::detail {
namespace {

/// Lets a load ask the pure bindings and queries that need no registry, as it gathers offers again.
save::Live live_world(const Environment& environment, const LoadRequest& request) {
  const auto ask_host = [&request, now = environment.now()](vm::Machine& machine, const save::LoadedFlow& loaded) {
    if (registry_for(*request.setup, machine) != story::none) return false;
    const FlowRecord flow = request.into == LoadInto::Flow
                                ? FlowRecord{.id = request.flow, .key = std::string(request.key)}
                                : FlowRecord{.id = loaded.id, .key = loaded.key};
    serve_call({*request.setup, flow, machine, nullptr, now}, {});
    return true;
  };
  return {ask_host, [&environment] { return environment.last_version(); }};
}

save::Loaded read_request(const Environment& environment, const LoadRequest& request) {
  const save::Stage stage = stage_of(*request.setup);
  if (request.into == LoadInto::Entries)
    return save::read_entries(stage, request.entries, request.options, environment.last_version()->carried);
  const save::Live live = live_world(environment, request);
  const bool one_flow = request.into == LoadInto::Flow || request.into == LoadInto::NewFlow;
  return one_flow ? save::read_flow(stage, request.save, request.options, live)
                  : save::read_world(stage, request.save, request.options, live);
}

}  // namespace

LoadPlan::LoadPlan(Environment& environment, LoadRequest request, std::shared_ptr<OrphanRecipes> orphans)
    : environment_(environment),
      into_(request.into),
      setup_(request.setup),
      orphans_(into_ == LoadInto::World ? std::make_shared<OrphanRecipes>() : std::move(orphans)) {
  if (into_ == LoadInto::Story) request.options.limits = save::no_limits;  // The save is the world's own.
  loaded_ = read_request(environment, request);
  prepare_cues(environment, loaded_.cues, request.options, loaded_.report);
  rehydration_.emplace(*setup_, loaded_, request.options,
                       into_ == LoadInto::World ? Rehydration::Living::Replace : Rehydration::Living::Keep);
  list_phases();
  for (const save::SavedRecipe& recipe : loaded_.recipes) {
    if (setup_->registry_of(recipe.token) != story::none) continue;
    if (environment.roots) rehydration_->link_orphan(*environment.roots, recipe);
    orphans_->keep(recipe);
  }
}

void LoadPlan::list_phases() {
  if (replaces_world()) phases_.push_back(Phase::DespawnOthers);
  for (std::size_t index = 0; index < setup_->kind_ids.size(); ++index) {
    if (!rehydration_->involves(setup_->kind_ids[index])) continue;
    registries_.push_back(index);
    phases_.push_back(Phase::Rebind);
  }
  if (replaces_world() || into_ == LoadInto::Entries) phases_.push_back(Phase::InstallWorld);
  if (into_ != LoadInto::Entries) phases_.push_back(Phase::InstallFlows);
  if (replaces_world()) phases_.push_back(Phase::Collect);
}

std::optional<LoadPlan::Phase> LoadPlan::next() {
  if (begun_ == phases_.size()) return std::nullopt;
  if (phases_[begun_] == Phase::Collect) release_resources();
  return phases_[begun_++];
}

void LoadPlan::release_resources() {
  if (rehydration_) rehydrated_ = rehydration_->take_report();
  rehydration_.reset();
}

LoadResult LoadPlan::finish() {
  release_resources();
  return {std::move(loaded_.report), std::move(rehydrated_)};
}

bool LoadPlan::keeps(FlowId id, std::string_view key) const {
  const auto saved = std::ranges::lower_bound(loaded_.flows, id, {}, &save::LoadedFlow::id);
  return saved != loaded_.flows.end() && saved->id == id && saved->key == key;
}

void LoadPlan::rebind(RegistryOwner& owner) {
  // The flow may wake as soon as it has its state, and that record must not come before its tokens' recipes.
  pipeline::rebind(environment_, owner, *rehydration_, into_ == LoadInto::Flow);
  ++rebound_;
}

void LoadPlan::install_world(WorldOwner& owner) {
  if (replaces_world()) return pipeline::replace_world(environment_, *setup_, owner, loaded_);
  pipeline::merge_into_world(environment_, *setup_, owner, loaded_);
}

vm::FlowState LoadPlan::take_state(save::LoadedFlow& flow) const {
  // Stale choices are checked again when they are picked.
  flow.state.offered_at = flow.stale ? 0 : environment_.last_commit();
  return std::move(flow.state);
}

void LoadPlan::restore_world_cues(std::uint32_t era) {
  if (into_ != LoadInto::World) return;
  environment_.outbox.withdraw_all();
  restore_cues(environment_, loaded_.cues, era);
}

void LoadPlan::restore_flow_cues(const FlowRecord& flow, std::uint32_t era) {
  for (SavedCue& cue : loaded_.cues) cue.flow = flow.id;
  // A new flow's id may have been another's, whose cues stand; or its own, before it was saved and despawned.
  if (into_ == LoadInto::Flow)
    environment_.outbox.withdraw(flow.id);
  else
    environment_.outbox.withdraw_saved(flow.id, loaded_.cues);
  for (SavedCue& cue : loaded_.cues) {
    if (cue.to == SavedCue::To::Function) insist([&] { cue.key = flow.key; });
  }
  restore_cues(environment_, loaded_.cues, era);
}

void LoadPlan::note_target(FlowId id, std::string_view key) {
  loaded_.report.flows.front().flow = id;
  insist([&] { loaded_.report.flows.front().key = key; });
}

}  // namespace troupe::detail
