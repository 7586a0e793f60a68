// The host's requests to save and load. Each takes a pass or the lease, and starts a coordinator.

#include <fmt/core.h>

#include <troupe/world.hpp>

#include "actors/access.hpp"
#include "actors/flow_actor.hpp"
#include "actors/load_coordinator.hpp"
#include "actors/save_coordinator.hpp"
#include "actors/world_actor.hpp"

namespace troupe {
namespace {

using actors::LoadCoordinator;
using actors::SaveCoordinator;
using CorePtr = std::shared_ptr<actors::WorldCore>;

/// Calls `begin(reply)`, unless the world has too many requests already. The reply can be copied.
template <class T>
Future<T> request(const CorePtr& core, const auto& begin) {
  Future<T> future;
  const auto reply = std::make_shared<detail::Reply<T>>(future);
  if (is_overloaded(*core, *reply)) return future;
  try {
    begin(reply);
  } catch (const Error&) {
    (*reply)(std::current_exception());
  }
  return future;
}

void with_pass(const CorePtr& core, std::function<void(actors::Pass)> work) {
  if (actors::Pass pass = core->gate.try_enter()) return work(std::move(pass));
  core->gate.enter_later(std::move(work));
}

/// Runs a load under the lease. For a new story, the save is one that is made under the same lease.
Future<LoadResult> load_alone(const CorePtr& core, LoadCoordinator::Into into, std::vector<std::string> saves,
                              LoadOptions options, const std::optional<Story>& story = {}) {
  return request<LoadResult>(core, [&](const auto& reply) {
    const auto job = std::make_shared<LoadCoordinator::Job>(LoadCoordinator::Job{
        into, std::move(saves), std::move(options),
        [reply](Result<LoadResult> result, const actors::FlowPtr& /*flow*/) { (*reply)(std::move(result)); }});
    if (story) job->setup = std::make_shared<detail::Setup>(*story, core->plan);
    if (into != LoadCoordinator::Into::Entries) job->no_spawning = core->roster.refuse_spawns();
    core->gate.exclusive([core, job](actors::Lease lease) {
      job->lease = std::move(lease);
      if (!job->setup) return LoadCoordinator::start(core, std::move(*job));
      Future<Save> saved;
      SaveCoordinator::save_world(core, Recipes::Omit, detail::Reply<Save>(saved));
      saved.then([core, job](Result<Save> save) {
        job->saves.push_back(std::move(save->json));
        LoadCoordinator::start(core, std::move(*job));
      });
    });
  });
}

/// What an `EntryMark` stands for.
struct EntriesTaken {
  std::shared_ptr<const detail::Setup> setup;
  actors::VersionPtr version;
  FlowId last_flow;
};

WorldEntries entries_since(const actors::WorldCore& core, const EntryMark& since) {
  const auto now = std::make_shared<EntriesTaken>(EntriesTaken{core.setup, core.version.get(), core.roster.last_id()});
  const auto* then = static_cast<const EntriesTaken*>(since.moment.get());
  if (then != nullptr && then->setup != now->setup) then = nullptr;
  const save::Stage stage = stage_of(*now->setup);
  WorldEntries changed{.mark = {now}};
  if (then == nullptr || then->last_flow != now->last_flow)
    changed.entries.insert(save::write_spawned_entry(stage.identities, static_cast<std::uint64_t>(now->last_flow)));
  if (then != nullptr && then->version == now->version) return changed;

  const vm::Rules& rules = stage.rules;
  for (vm::Cell cell = 0; cell < rules.scopes.size(); ++cell) {
    if (rules.scopes[cell] != Scope::World || (then != nullptr && now->version->agrees(*then->version, cell))) continue;
    const vm::Version::Entry* entry = now->version->find(cell);
    const vm::Value value = entry != nullptr ? entry->value : detail::cell_value(rules, {}, cell);
    const bool uncounted = cell >= rules.counter_cell(story::FixedCounters) && value.as_int() == 0;
    if (then != nullptr || !uncounted) changed.entries.insert(save::write_entry(stage, cell, value));
  }
  return changed;
}

std::vector<Recipe> recipes_for(const std::vector<Handle>& tokens, const save::RecipeBook& book) {
  if (!book.failures.empty()) {
    throw Error(ErrorCode::BadBinding, fmt::format("{} has no recipe, since its {}",
                                                   to_string(Value(book.failures[0].token)), book.failures[0].message));
  }
  boost::unordered_flat_map<detail::Token, std::string_view> keys;
  for (const save::SavedRecipe& recipe : book.recipes) keys.emplace(recipe.token, recipe.key);
  std::vector<Recipe> recipes;
  for (const Handle& token : tokens) {
    const auto found = keys.find(detail::HandleAccess::token(token));
    recipes.push_back({token, found != keys.end() ? std::optional<std::string>(found->second) : std::nullopt});
  }
  return recipes;
}

}  // namespace

Future<Save> World::save() const {
  return request<Save>(core_, [&](const auto& reply) {
    core_->gate.exclusive([core = core_, reply](const actors::Lease& /*lease*/) {
      SaveCoordinator::save_world(core, Recipes::Include, std::move(*reply));
    });
  });
}

Future<LoadResult> World::load(std::string save, LoadOptions options) const {
  std::vector<std::string> saves;
  saves.push_back(std::move(save));
  return load_alone(core_, LoadCoordinator::Into::World, std::move(saves), std::move(options));
}

Future<LoadResult> World::reload(Story story, LoadOptions options) const {
  options.limits = save::no_limits;
  return load_alone(core_, LoadCoordinator::Into::Story, {}, std::move(options), std::move(story));
}

Future<LoadResult> World::load_entries(std::vector<std::string> entries, LoadOptions options) const {
  return load_alone(core_, LoadCoordinator::Into::Entries, std::move(entries), std::move(options));
}

Future<RestoredFlow> World::spawn_saved(std::string save, std::string key, LoadOptions options) const {
  return request<RestoredFlow>(core_, [&](const auto& reply) {
    const auto answer = [reply](Result<LoadResult> result, const actors::FlowPtr& flow) {
      reply->with([&] { return RestoredFlow{actors::RuntimeAccess::flow(flow), std::move(result).value()}; });
    };
    LoadCoordinator::Job job{LoadCoordinator::Into::NewFlow, {std::move(save)}, std::move(options), answer};
    job.key = std::move(key);
    with_pass(core_, [core = core_, job = std::move(job)](actors::Pass pass) mutable {
      job.pass = std::make_shared<actors::Pass>(std::move(pass));
      LoadCoordinator::start(core, std::move(job));
    });
  });
}

Future<WorldEntries> World::save_entries(EntryMark since) const {
  return request<WorldEntries>(core_, [&](const auto& reply) {
    const auto read = [core = core_.get(), since = std::move(since)](detail::StateReader& /*state*/) {
      return entries_since(*core, since);
    };
    core_->submit(core_->world, actors::WorldActor::Read<WorldEntries>{{}, std::move(*reply), read},
                  actors::Lane::InFlight);
  });
}

Future<std::vector<Recipe>> World::recipes(std::vector<Handle> tokens) const {
  return request<std::vector<Recipe>>(core_, [&](const auto& reply) {
    with_pass(core_, [core = core_, reply, tokens = std::move(tokens)](actors::Pass pass) {
      std::vector<detail::Token> wanted;
      wanted.reserve(tokens.size());
      for (const Handle& token : tokens) wanted.push_back(detail::HandleAccess::token(token));
      SaveCoordinator::gather_recipes(
          core, std::move(pass), std::move(wanted),
          [reply, tokens](const save::RecipeBook& book) { reply->with([&] { return recipes_for(tokens, book); }); });
    });
  });
}

Future<Save> Flow::save_flow_state(Recipes recipes) const {
  return actors::FlowActor::ask<Save>(actor_, actors::FlowActor::SaveState{.recipes = recipes});
}

Future<LoadResult> Flow::load_flow_state(std::string save, LoadOptions options) const {
  return actors::FlowActor::ask<LoadResult>(
      actor_, actors::FlowActor::LoadState{.save = std::move(save),
                                           .options = std::make_unique<LoadOptions>(std::move(options))});
}

}  // namespace troupe
