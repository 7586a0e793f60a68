// Saving and loading on the calling thread, where nothing is in flight and so no protocol is needed.

#include "core/direct_core.hpp"

namespace troupe {
namespace detail {

Save DirectCore::finish_save(save::Piece piece, Recipes recipes) {
  save::RecipeBook book;
  if (recipes == Recipes::Include && !piece.tokens.empty()) {
    book = orphans_->of(piece.tokens);
    const HostContext context(now(), setup->plan->context);
    for (const ResourceStore& store : stores) book.append(recipes_in(store, context, &piece.tokens));
  }
  return save::finish(setup->story.data().identities(), std::move(piece), book);
}

save::Piece DirectCore::write_world() const {
  const save::Stage stage = stage_of(*setup);
  save::WorldWriter writer(stage);
  for (const auto& [id, flow] : flows_)
    writer.add(id, save::write_flow_of_world(stage, {id, flow->key, flow->state}, world.last_flow_write));
  return writer.write(world.state, spawned_);
}

Save DirectCore::save_world() {
  const Busy busy(*this);
  return finish_save(write_world(), Recipes::Include);
}

Save DirectCore::save_flow(const FlowRecord& flow, Recipes recipes) {
  const Busy busy(*this);
  return finish_save(save::write_flow(stage_of(*setup), {flow.id, flow.key, flow.state}), recipes);
}

void DirectCore::rebind(Rehydration& rehydration) {
  for (ResourceStore& store : stores) {
    rehydration.rebind(store, HostContext(now(), setup->plan->context));
    store.mint_from(token_base(fresh_entropy()));
  }
}

void DirectCore::install(FlowRecord& flow, save::LoadedFlow& loaded) {
  flow.state = settled(loaded, world.sequence);
  flow.era = eras_;
  if (roots) roots->report(flow.update_roots(), false);
}

LoadResult DirectCore::load_flow(FlowRecord& flow, std::string_view text, const LoadOptions& options) {
  const Busy busy(*this);
  save::Loaded loaded = save::read_flow(stage_of(*setup), text, options);
  Rehydration rehydration(*setup, loaded, options, Rehydration::Living::Keep);
  rebind(rehydration);
  ++eras_;
  install(flow, loaded.flows.front());
  loaded.report.flows.front().flow = flow.id;
  loaded.report.flows.front().key = flow.key;
  return {std::move(loaded.report), rehydration.finish(*orphans_)};
}

LoadResult DirectCore::replace_world(std::shared_ptr<const Setup> next, std::string_view text,
                                     const LoadOptions& options, Rehydration::Living living,
                                     std::vector<std::unique_ptr<DirectFlowOwner>>& added) {
  save::Loaded loaded = save::read_world(stage_of(*next), text, options);
  std::optional<Rehydration> rehydration(std::in_place, *next, loaded, options, living);
  setup.swap(next);
  rebind(*rehydration);
  if (living == Rehydration::Living::Replace) orphans_ = std::make_unique<OrphanRecipes>();
  const WorldSwap swap(setup->rules, world, loaded.world);
  if (roots) roots->report(swap.roots, false);
  ++eras_;
  spawned_ = loaded.spawned;

  std::map<FlowId, FlowRecord*> before = std::exchange(flows_, {});
  keys_.clear();
  for (save::LoadedFlow& saved : loaded.flows) {
    const auto held = before.find(saved.id);
    const bool survives = held != before.end() && held->second->key == saved.key;
    if (!survives)
      added.push_back(std::make_unique<DirectFlowOwner>(DirectFlowOwner{{.id = saved.id, .key = saved.key}}));
    FlowRecord& flow = survives ? *before.extract(held).mapped() : *added.back();
    install(flow, saved);
    enrol(flow);
  }
  for (const auto& [id, flow] : before) {
    flow->state = {};
    flow->despawned = true;
    if (roots) roots->report(flow->update_roots(), false);
  }
  LoadResult result{std::move(loaded.report), rehydration->finish(*orphans_)};
  rehydration.reset();
  collect();
  return result;
}

LoadResult DirectCore::load_world(std::string_view text, const LoadOptions& options,
                                  std::vector<std::unique_ptr<DirectFlowOwner>>& added) {
  const Busy busy(*this);
  return replace_world(setup, text, options, Rehydration::Living::Replace, added);
}

LoadResult DirectCore::reload(const Story& story, LoadOptions options) {
  const Busy busy(*this);
  options.limits = save::no_limits;
  std::vector<std::unique_ptr<DirectFlowOwner>> none_added;
  return replace_world(std::make_shared<Setup>(story, setup->plan), finish_save(write_world(), Recipes::Omit).json,
                       options, Rehydration::Living::Keep, none_added);
}

}  // namespace detail

Save DirectWorld::save() const { return core_->save_world(); }

DirectLoad DirectWorld::load(std::string_view save, const LoadOptions& options) {
  std::vector<std::unique_ptr<detail::DirectFlowOwner>> added;
  DirectLoad result{core_->load_world(save, options, added)};
  result.flows.reserve(added.size());
  for (auto& record : added) result.flows.push_back(DirectFlow(core_, std::move(record)));
  return result;
}

LoadResult DirectWorld::reload(const Story& story, const LoadOptions& options) { return core_->reload(story, options); }

Save DirectFlow::save_flow_state(Recipes recipes) const { return world_->save_flow(living(), recipes); }

LoadResult DirectFlow::load_flow_state(std::string_view save, const LoadOptions& options) {
  return world_->load_flow(living(), save, options);
}

}  // namespace troupe
