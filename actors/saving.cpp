// The host's requests to save and load a world, whole or in pieces.

#include <troupe/world.hpp>

#include "actors/access.hpp"
#include "actors/flow_actor.hpp"
#include "actors/load_coordinator.hpp"
#include "actors/registry_actor.hpp"
#include "actors/save_coordinator.hpp"
#include "actors/world_actor.hpp"

namespace troupe {
namespace {

using actors::LoadCoordinator;
using actors::SaveCoordinator;
using detail::LoadInto;
using CorePtr = std::shared_ptr<actors::WorldCore>;

/// Calls `begin(reply)`, unless the world has too many requests already. The reply can be copied.
template <class T>
Future<T> request(const CorePtr& core, const auto& begin) {
  Future<T> future;
  const auto reply = std::make_shared<detail::Reply<T>>(future);
  if (core->admission.refuses(*reply)) return future;
  try {
    begin(reply);
  } catch (...) {
    core->admission.refuse(*reply, detail::current_error());
  }
  return future;
}

void save_and_load(const CorePtr& core, const std::shared_ptr<LoadCoordinator::Job>& job, const actors::Lease& lease) {
  const auto fail = [job] {
    job->no_spawning = nullptr;
    job->answer(detail::current_error(), nullptr);
  };
  try {
    Future<Save> saved;
    detail::Reply<Save> reply(saved);
    saved.then([core, job, held = lease, fail](Result<Save> save) mutable {
      try {
        job->saves.push_back(std::move(save->json));
        LoadCoordinator::start(core, std::move(*job), std::move(held));
      } catch (...) {
        fail();
      }
    });
    SaveCoordinator::save_world(core, lease, save::Purpose::Reloading, std::move(reply));
  } catch (...) {
    const detail::HostScope scope(core->runtime->system.reporter());
    fail();
  }
}

/// Runs a load under the lease. For a new story, the save is one that is made under the same lease.
Future<LoadResult> load_alone(const CorePtr& core, LoadInto into, std::vector<std::string> saves, LoadOptions options,
                              const std::optional<Story>& story = {}) {
  return request<LoadResult>(core, [&](const auto& reply) {
    const auto job = std::make_shared<LoadCoordinator::Job>(LoadCoordinator::Job{
        into, std::move(saves), std::move(options),
        [reply](Result<LoadResult> result, const actors::FlowPtr& /*flow*/) { (*reply)(std::move(result)); }});
    if (story) job->setup = std::make_shared<detail::Setup>(*story, core->plan);
    if (into != LoadInto::Entries) job->no_spawning = core->addresses.flows.refuse_spawns();
    if (into == LoadInto::World) job->pause = core->outbox.pause();
    core->admission.gate.exclusive([core, job](actors::Lease lease) {
      if (!job->setup) return LoadCoordinator::start(core, std::move(*job), std::move(lease));
      save_and_load(core, job, lease);
    });
  });
}

}  // namespace

Future<Save> World::save() const {
  return request<Save>(core_, [&](const auto& reply) {
    core_->admission.gate.exclusive([core = core_, reply, pause = core_->outbox.pause()](const actors::Lease& lease) {
      SaveCoordinator::save_world(core, lease, save::Purpose::Storing, std::move(*reply));
    });
  });
}

Future<LoadResult> World::load(std::string save, LoadOptions options) const {
  std::vector<std::string> saves;
  saves.push_back(std::move(save));
  return load_alone(core_, LoadInto::World, std::move(saves), std::move(options));
}

Future<LoadResult> World::reload(Story story, LoadOptions options) const {
  return load_alone(core_, LoadInto::Story, {}, std::move(options), std::move(story));
}

Future<LoadResult> World::load_entries(std::vector<std::string> entries, LoadOptions options) const {
  return load_alone(core_, LoadInto::Entries, std::move(entries), std::move(options));
}

Future<RestoredFlow> World::spawn_saved(std::string save, std::string key, LoadOptions options) const {
  return request<RestoredFlow>(core_, [&](const auto& reply) {
    const auto answer = [reply](Result<LoadResult> result, const actors::FlowPtr& flow) {
      reply->with([&] { return RestoredFlow{actors::RuntimeAccess::flow(flow), std::move(result).value()}; });
    };
    LoadCoordinator::Job job{LoadInto::NewFlow, {std::move(save)}, std::move(options), answer};
    job.key = std::move(key);
    job.pause = core_->outbox.pause();
    core_->admission.with_pass([core = core_, job = std::move(job)](actors::Pass pass) mutable {
      LoadCoordinator::start(core, std::move(job), std::move(pass));
    });
  });
}

Future<WorldEntries> World::save_entries(EntryMark since) const {
  return request<WorldEntries>(core_, [&](const auto& reply) {
    core_->admission.submit(core_->addresses.world(),
                            actors::WorldActor::ReadEntries{{}, std::move(*reply), std::move(since)},
                            actors::Lane::InFlight);
  });
}

Future<std::vector<Recipe>> World::recipes(std::vector<Handle> tokens) const {
  return request<std::vector<Recipe>>(core_, [&](const auto& reply) {
    core_->admission.with_pass([core = core_, reply, tokens = std::move(tokens)](actors::Pass pass) {
      std::vector<detail::Token> wanted;
      wanted.reserve(tokens.size());
      for (const Handle& token : tokens) wanted.push_back(detail::HandleAccess::token(token));
      SaveCoordinator::gather_recipes(core, std::move(pass), wanted, [reply, tokens](Result<save::RecipeBook> book) {
        reply->with([&] { return detail::list_recipes(tokens, book.value()); });
      });
    });
  });
}

Future<std::optional<Handle>> World::restore(Recipe recipe) const {
  Future<std::optional<Handle>> future;
  const auto reply = std::make_shared<detail::Reply<std::optional<Handle>>>(future);
  const std::optional<std::size_t> index = kinds().find(recipe.token.kind());
  if (!index) {
    (*reply)(std::optional<Handle>());
    return future;
  }
  const auto work = [reply, core = core_.get(), recipe = std::move(recipe)](detail::Resources& store) {
    reply->with([&] { return restore_recipe(static_cast<detail::ResourceStore&>(store), core->context(), recipe); });
  };
  core_->admission.submit(core_->addresses.registry(*index), actors::RegistryActor::Visit{{}, work, [] {}},
                          actors::Lane::InFlight);
  return future;
}

Future<void> World::journaled() const {
  Future<void> future;
  core_->journal.when_written([reply = std::make_shared<detail::Reply<void>>(future)] { (*reply)(std::monostate{}); });
  return future;
}

}  // namespace troupe
