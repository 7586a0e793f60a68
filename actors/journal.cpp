#include "actors/journal.hpp"

#include <troupe/world.hpp>

#include "actors/flow_actor.hpp"
#include "actors/registry_actor.hpp"
#include "actors/world_actor.hpp"
#include "core/rehydration.hpp"

namespace troupe {
namespace actors {

JournalQueue::Place& JournalQueue::reserve() {
  const std::scoped_lock lock(mutex_);
  return places_.emplace_back();
}

void JournalQueue::fill(Place& place) {
  std::vector<detail::Reply<void>> passed;
  std::unique_lock lock(mutex_);
  place.filled = true;
  for (; !places_.empty() && places_.front().filled; places_.pop_front()) {
    Place& first = places_.front();
    if (first.barrier) {
      passed.push_back(std::move(first.barrier));
    } else {
      detail::call_host([&] { journal_(std::move(first.record)); });
    }
  }
  lock.unlock();
  for (detail::Reply<void>& barrier : passed) barrier(std::monostate{});
}

// The actors' parts. Each writes its record before it reports its roots, so that drops come later.

JournalQueue::Place& WorldActor::journal_commit() {
  JournalQueue::Place& place = core_->journal->reserve();
  place.record.commit = state_.sequence;
  const save::Stage stage = stage_of(*core_->setup);
  for (const vm::Change& change : changes_)
    place.record.entries.insert(save::write_entry(stage, change.cell, change.after));
  return place;
}

void FlowActor::write_journal(Step* step) {
  const detail::Setup& setup = *core_->setup;
  const save::Stage stage = stage_of(setup);
  const bool stepped = step != nullptr && step->machine.request().kind != vm::Request::Kind::Call;
  FlowChange change{key(),
                    stepped ? record_.turn_of(step->machine, setup, nullptr) : record_.last_turn(setup, nullptr)};
  change.waking = stepped && step->errand.waking;
  if (!stepped || step->machine.woke())
    change.save = save::finish(stage.identities, save::write_flow(stage, {id(), key(), record_.state}));
  if (stepped && step->machine.status() == Status::Sleeping) {
    change.awaited = Awaited{.time = step->errand.recheck};
    for (const vm::Cell cell : step->machine.awaited())
      change.awaited->entries.push_back(save::write_entry(stage, cell, vm::Value::integer(0)).first);
  }
  const std::uint64_t commit = step != nullptr ? step->version->sequence : core_->version.get()->sequence;
  JournalQueue::Place* reserved = step != nullptr ? step->errand.journal_place : nullptr;
  JournalQueue::Place& place = reserved != nullptr ? *reserved : core_->journal->reserve();
  place.record.commit = commit;
  place.record.flow = std::move(change);
  core_->journal->fill(place);
}

void FlowActor::receive(Checkpoint& request) {
  if (core_->journal) write_journal(nullptr);
  request.reply(std::monostate{});
}

void RegistryActor::write_journal() {
  const detail::KindId kind = detail::kind_id(store_->kind().name);
  std::vector<detail::Token> tokens;
  for (const std::uint64_t id : store_->activity().written) {
    if (id != detail::ResourceStore::population) tokens.push_back({kind, id});
  }
  if (tokens.empty()) return;
  save::sort_distinct(tokens);
  JournalRecord record{.commit = core_->version.get()->sequence};
  save::RecipeBook book = recipes_in(*store_, HostContext(core_->runtime->now(), core_->plan->context), &tokens);
  for (save::SavedRecipe& recipe : book.recipes)
    record.recipes.push_back({detail::HandleAccess::make(recipe.token), std::move(recipe.key)});
  for (const detail::Token& token : tokens) {
    if (!store_->contains(token.id)) record.dropped.push_back(detail::HandleAccess::make(token));
  }
  JournalQueue::Place& place = core_->journal->reserve();
  place.record = std::move(record);
  core_->journal->fill(place);
}

}  // namespace actors

Future<void> Flow::checkpoint() const { return actors::FlowActor::ask<void>(actor_, actors::FlowActor::Checkpoint{}); }

Future<void> World::journaled() const {
  Future<void> future;
  detail::Reply<void> reply(future);
  if (!core_->journal) {
    reply(std::monostate{});
    return future;
  }
  actors::JournalQueue::Place& place = core_->journal->reserve();
  place.barrier = std::move(reply);
  core_->journal->fill(place);
  return future;
}

Future<std::optional<Handle>> World::restore(Recipe recipe) const {
  using Reply = detail::Reply<std::optional<Handle>>;
  Future<std::optional<Handle>> future;
  const auto reply = std::make_shared<Reply>(future);
  const std::optional<std::size_t> index = kinds().find(recipe.token.kind());
  if (!index) {
    (*reply)(std::optional<Handle>());
    return future;
  }
  const auto rebuild = [core = core_.get(), recipe = std::move(recipe)](detail::ResourceStore& store) {
    std::optional<Handle> handle = store.hold(recipe.token.id());
    if (handle || !recipe.key) return handle;
    HandleEntityRemap remap;
    const HostContext context(core->runtime->now(), core->plan->context);
    if (auto resource = detail::resolve_recipe(store.kind(), context, remap, *recipe.key))
      handle = store.restore(recipe.token.id(), std::move(*resource));
    return handle;
  };
  const auto work = [reply, rebuild](detail::Resources& store) {
    reply->with([&] { return rebuild(static_cast<detail::ResourceStore&>(store)); });
  };
  core_->submit(core_->registries[*index], actors::RegistryActor::Visit{{}, work, [] {}}, actors::Lane::InFlight);
  return future;
}

}  // namespace troupe
