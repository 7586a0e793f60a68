#include "house/house.hpp"

#include <fmt/core.h>

#include "house/kinds.hpp"
#include "log.hpp"

namespace troupe::server {

Refusal no_such_world(const std::string& world) {
  return {404, "no_such_world", fmt::format("there is no world '{}'; making a flow in it makes it", world)};
}

House::House(Loop& loop, const Options& options, Edition edition)
    : loop(loop),
      options(options),
      store(Store::open_sqlite(options.database)),
      committer(loop, *store, static_cast<WallTime>(options.history_hours * 3'600'000),
                [this](const Batch& batch, bool failed) { failed ? abandon_all() : committed(batch); }),
      runtime({.threads = options.threads,
               .on_error = [](std::string_view message) { log(Level::Error, "runtime", {{"message", message}}); }}),
      recorder(committer, metrics, runtime),
      story_(edition.story),
      totals_(store->totals()) {
  take_up(std::move(edition));
}

void House::take_up(Edition edition) {
  story_ = std::move(edition.story);
  ++version_;
  edit_error_.clear();
  committer.set_edition(std::move(edition.digest));
  for (const Diagnostic& warning : story_.warnings())
    log(Level::Warning, "story_warning", {{"message", to_string(warning)}});
}

Task<> House::publish(Edition edition) {
  const Door::Visit visit = co_await door.enter_alone();
  co_await unload_all();
  take_up(std::move(edition));
  log(Level::Info, "story_swapped", {{"version", version_}});
  audience.announce_to_all();
}

void House::refuse_edit(std::string error) {
  edit_error_ = std::move(error);
  log(Level::Error, "story_refused", {{"message", edit_error_}});
  audience.announce_to_all();
}

boost::json::object House::story_status() const {
  return {{"version", version_},
          {"error", edit_error_.empty() ? boost::json::value() : boost::json::value(edit_error_)}};
}

Task<> House::recorded(WorldPtr world) {
  co_await loop.answer(world->world->journaled());
  world->check_standing();
}

Task<> House::synced(WorldPtr world) {
  co_await recorded(world);
  co_await committer.synced();
}

void House::committed(const Batch& batch) {
  ++metrics.commits;
  for (const auto& [flow, write] : batch.flows) metrics.turns += write.turns.size();
  for (const auto& [flow, world] : batch.deleted_flows) deleting_.erase(flow);
  audience.announce(batch);
}

void House::abandon_all() {
  ++metrics.failed_commits;
  for (const auto& [number, flow] : std::exchange(flows_, {})) flow->gone = true;
  by_use_.clear();
  deleting_.clear();
  for (const auto& [name, world] : std::exchange(worlds_, {})) {
    world->gone = world->abandoned = true;
    world->ready = false;
    if (world->world) world->world->stop();
  }
  const Totals stored = store->totals();
  totals_.worlds = stored.worlds;
  totals_.flows = stored.flows;
}

void House::check_room() const {
  if (totals_.flows >= options.max_flows)
    throw Refusal(503, "full", "the server has all the flows that --max-flows allows; delete some, or raise it");
}

std::vector<Recipe> House::recipes(const ResidentWorld& world, const std::vector<Token>& tokens) {
  std::vector<Recipe> found;
  for (const Token& token : tokens) {
    if (const std::optional<StoredHandle> handle = store->handle(world.name, token))
      found.push_back(to_recipe(*handle));
  }
  return found;
}

std::optional<FlowIdentity> House::identity(const std::string& world_name, FlowNumber number) {
  const auto resident = flows_.find(number);
  std::optional<FlowIdentity> found = resident != flows_.end() ? resident->second->identity : store->identity(number);
  return found && found->world == world_name ? found : std::nullopt;
}

void House::write_metrics(Exposition& out) {
  metrics.write(out);
  const Totals stored = store->totals();
  std::uint64_t live = 0;
  for (const auto& [name, world] : worlds_) {
    if (!world->ready) continue;
    for (const auto& [kind, retention] : world->world->retention()) live += retention.live;
  }
  out.gauge("worlds_stored", "Worlds in the database.", stored.worlds);
  out.gauge("worlds_resident", "Worlds in memory.", worlds_.size());
  out.gauge("flows_stored", "Flows in the database.", stored.flows);
  out.gauge("flows_resident", "Flows in memory.", flows_.size());
  out.gauge("handles_stored", "Handles that have not been collected.", stored.handles);
  out.gauge("handles_resident", "Handles whose resources are in memory.", live);
  out.gauge("streams", "Open event streams.", audience.size());
}

}  // namespace troupe::server
