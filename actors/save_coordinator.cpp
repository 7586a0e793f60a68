#include "actors/save_coordinator.hpp"

#include "actors/flow_actor.hpp"
#include "actors/registry_actor.hpp"

namespace troupe::actors {

SaveCoordinator::SaveCoordinator(std::shared_ptr<WorldCore> core)
    : Actor(64), core_(std::move(core)), setup_(core_->setup), orphans_(core_->orphans) {}

void SaveCoordinator::save_world(const std::shared_ptr<WorldCore>& core, save::Purpose purpose, Reply<Save> reply) {
  const Recipes recipes = purpose == save::Purpose::Storing ? Recipes::Include : Recipes::Omit;
  const auto self = std::make_shared<SaveCoordinator>(core);
  self->reply_ = std::move(reply);
  self->conclude_ = [&own = *self, purpose] { own.reply_.with([&] { return own.assemble(purpose); }); };
  self->version_ = core->version.get();
  self->writer_.emplace(stage_of(*self->setup_));
  core->runtime->system.spawn(self);
  // No flow is spawned between the count and the mark.
  core->roster.with_census([&](std::size_t flows, FlowId last) {
    self->awaited_ += flows + (recipes == Recipes::Include ? core->plan->kinds.size() : 0);
    self->last_flow_ = last;
    const std::scoped_lock lock(core->mutex);
    self->mark_ = core->save_mark + 1;
    core->saves.push_back(self);
    core->save_mark = self->mark_;
  });
  if (recipes == Recipes::Include) self->ask_registries(nullptr);
  send(*self, Begin{});
}

void SaveCoordinator::gather_recipes(const std::shared_ptr<WorldCore>& core, Pass pass,
                                     std::vector<detail::Token> tokens, std::function<void(save::RecipeBook)> done) {
  const auto self = std::make_shared<SaveCoordinator>(core);
  self->pass_ = std::move(pass);
  self->book_ = self->orphans_->of(tokens);
  self->conclude_ = [&own = *self, done = std::move(done)] { done(std::move(own.book_)); };
  self->awaited_ += core->plan->kinds.size();
  core->runtime->system.spawn(self);
  self->ask_registries(std::make_shared<std::vector<detail::Token>>(std::move(tokens)));
  send(*self, Begin{});
}

void SaveCoordinator::ask_registries(const std::shared_ptr<const std::vector<detail::Token>>& only) {
  const Time now = core_->runtime->now();
  for (std::size_t index = 0; index < core_->plan->kinds.size(); ++index)
    send(*core_->registries[index], RegistryActor::WriteRecipes{shared_from_this(), only, now});
}

void SaveCoordinator::write(const detail::FlowRecord& flow) {
  send(*this, FlowWritten{flow.id, save::write_flow_of_world(stage_of(*setup_), {flow.id, flow.key, flow.state},
                                                             version_->last_flow_write)});
}

void SaveCoordinator::receive(Begin& /*begin*/) {
  if (version_) to_prod_ = core_->roster.all();
  prod_flows();
  end_if_complete();
}

void SaveCoordinator::receive(FlowWritten& written) {
  writer_->add(written.flow, written.piece);
  prod_flows();
  end_if_complete();
}

void SaveCoordinator::receive(RecipesWritten& written) {
  book_.append(std::move(written.book));
  end_if_complete();
}

void SaveCoordinator::prod_flows() {
  constexpr std::size_t window = 64;
  while (next_to_prod_ < to_prod_.size() && prodded_ < writer_->flow_count() + window) {
    const FlowPtr flow = std::move(to_prod_[next_to_prod_++]);
    if (flow->has_passed(mark_)) continue;
    send_now(*flow, FlowActor::Prod{}, Lane::Readers);
    ++prodded_;
  }
}

void SaveCoordinator::end_if_complete() {
  if (--awaited_ > 0) return;
  {
    const std::scoped_lock lock(core_->mutex);
    std::erase(core_->saves, shared_from_this());
  }
  std::exchange(conclude_, nullptr)();
  pass_ = {};
  quit();
}

Save SaveCoordinator::assemble(save::Purpose purpose) {
  save::Piece whole =
      writer_->write(version_->to_state(setup_->script().defaults), static_cast<std::uint64_t>(last_flow_));
  book_.append(orphans_->of(whole.tokens));
  return save::finish(stage_of(*setup_).identities, std::move(whole), book_, purpose);
}

// The other actors' parts.

void FlowActor::write_for_saves() {
  std::unique_lock lock(core_->mutex);
  const std::vector<std::shared_ptr<SaveCoordinator>> saves = core_->saves;
  const std::uint32_t passed = save_mark_.exchange(core_->save_mark);
  lock.unlock();
  for (const auto& save : saves) {
    if (save->mark() > passed) save->write(record_);
  }
}

void FlowActor::receive(SaveState& request) {
  const save::Stage stage = stage_of(*core_->setup);
  save::Piece piece = save::write_flow(stage, {id(), key(), record_.state});
  if (piece.tokens.empty() || request.recipes == Recipes::Omit)
    return request.reply(save::finish(stage.identities, std::move(piece)));
  SaveCoordinator::gather_recipes(
      core_, std::move(request.pass), piece.tokens,
      [&identities = stage.identities, piece, reply = std::make_shared<Reply<Save>>(std::move(request.reply))](
          const save::RecipeBook& book) { (*reply)(save::finish(identities, piece, book)); });
}

void RegistryActor::receive(WriteRecipes& request) {
  const HostContext context(request.now, core_->plan->context);
  send(*request.coordinator, SaveCoordinator::RecipesWritten{recipes_in(*store_, context, request.only.get())});
}

}  // namespace troupe::actors
