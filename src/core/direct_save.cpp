// Saving and loading on the calling thread, where nothing is in flight and so no protocol is needed.

#include "core/direct_core.hpp"

namespace troupe {
namespace detail {

Save DirectCore::finish_save(save::Piece piece, Recipes recipes) {
  save::RecipeBook book;
  if (recipes == Recipes::Include && !piece.tokens.empty()) {
    book = orphans_->of(piece.tokens);
    for (const auto& registry : registries_) book.append(recipes_in(*registry->store, context(), &piece.tokens));
  }
  return save::finish(setup_->story.data().identities(), std::move(piece), book);
}

save::Piece DirectCore::write_world() const {
  const save::Stage stage = stage_of(*setup_);
  save::WorldWriter writer(stage);
  for (const auto& [id, flow] : flows_)
    writer.add(id, save::write_flow_of_world(stage, {id, flow->record.key, flow->record.state},
                                             shared_.world.last_flow_write));
  return writer.write(shared_.world.state, spawned_);
}

Save DirectCore::save_world() {
  const Busy busy(*this);
  return finish_save(write_world(), Recipes::Include);
}

Save DirectCore::save_flow(const FlowRecord& flow, Recipes recipes) {
  const Busy busy(*this);
  return finish_save(save::write_flow(stage_of(*setup_), {flow.id, flow.key, flow.state}), recipes);
}

void DirectCore::rebind(Rehydration& rehydration, bool journaled) {
  for (const auto& registry : registries_) pipeline::rebind(*this, *registry, rehydration, journaled);
}

void DirectCore::install(FlowOwner& flow, save::LoadedFlow& loaded) {
  pipeline::install(*this, *setup_, flow, settled(loaded, last_commit()), eras_);
}

LoadResult DirectCore::load_flow(FlowOwner& flow, std::string_view text, const LoadOptions& options) {
  const Busy busy(*this);
  save::Loaded loaded = save::read_flow(stage_of(*setup_), text, options);
  Rehydration rehydration(*setup_, loaded, options, Rehydration::Living::Keep);
  rebind(rehydration, true);
  ++eras_;
  install(flow, loaded.flows.front());
  loaded.report.flows.front().flow = flow.record.id;
  loaded.report.flows.front().key = flow.record.key;
  return {std::move(loaded.report), rehydration.finish(*orphans_)};
}

LoadResult DirectCore::replace_world(std::shared_ptr<const Setup> next, std::string_view text,
                                     const LoadOptions& options, Rehydration::Living living,
                                     std::vector<std::unique_ptr<DirectFlowOwner>>& added) {
  save::Loaded loaded = save::read_world(stage_of(*next), text, options);
  std::optional<Rehydration> rehydration(std::in_place, *next, loaded, options, living);
  setup_.swap(next);
  rebind(*rehydration, false);
  if (living == Rehydration::Living::Replace) orphans_ = std::make_unique<OrphanRecipes>();
  pipeline::replace_world(*this, *setup_, shared_, loaded.world);
  era_ = ++eras_;
  spawned_ = loaded.spawned;

  std::map<FlowId, DirectFlowOwner*> before = std::exchange(flows_, {});
  keys_.clear();
  for (save::LoadedFlow& saved : loaded.flows) {
    const auto held = before.find(saved.id);
    const bool survives = held != before.end() && held->second->record.key == saved.key;
    if (!survives) added.push_back(std::make_unique<DirectFlowOwner>());
    DirectFlowOwner& flow = survives ? *before.extract(held).mapped() : *added.back();
    flow.record.id = saved.id;
    flow.record.key = saved.key;
    install(flow, saved);
    enrol(flow);
  }
  for (const auto& [id, flow] : before) {
    flow->despawned = true;
    pipeline::despawn(*this, *flow);
  }
  LoadResult result{std::move(loaded.report), rehydration->finish(*orphans_)};
  rehydration.reset();
  sweep();
  return result;
}

LoadResult DirectCore::load_world(std::string_view text, const LoadOptions& options,
                                  std::vector<std::unique_ptr<DirectFlowOwner>>& added) {
  const Busy busy(*this);
  return replace_world(setup_, text, options, Rehydration::Living::Replace, added);
}

LoadResult DirectCore::reload(const Story& story, LoadOptions options) {
  const Busy busy(*this);
  options.limits = save::no_limits;
  std::vector<std::unique_ptr<DirectFlowOwner>> none_added;
  return replace_world(std::make_shared<Setup>(story, plan), finish_save(write_world(), Recipes::Omit).json, options,
                       Rehydration::Living::Keep, none_added);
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

Save DirectFlow::save_flow_state(Recipes recipes) const { return world_->save_flow(living().record, recipes); }

LoadResult DirectFlow::load_flow_state(std::string_view save, const LoadOptions& options) {
  return world_->load_flow(living(), save, options);
}

}  // namespace troupe
