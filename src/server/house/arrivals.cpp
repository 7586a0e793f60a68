// Finding worlds and flows, and bringing them into memory.

#include <boost/json.hpp>

#include <troupe/json.hpp>

#include "house/house.hpp"
#include "house/kinds.hpp"
#include "house/world_plan.hpp"
#include "log.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t most_waiting_for_flow = 64;

void log_report(const LoadResult& loaded, boost::json::object subject) {
  const std::vector<std::string> losses = loaded.losses();
  const std::vector<std::string> adjustments = loaded.adjustments();
  if (losses.empty() && adjustments.empty()) return;
  subject["losses"] = boost::json::value_from(losses);
  subject["adjustments"] = boost::json::value_from(adjustments);
  log(losses.empty() ? Level::Info : Level::Warning, "carried_over", subject);
}

/// Whether a turn asks of the client just what a stored one did.
bool ends_alike(const Turn& turn, const std::string& body) {
  const boost::json::array events = to_events(turn);
  return !events.empty() && body.ends_with(boost::json::serialize(events.back()) + "]}");
}

}  // namespace

Task<WorldPtr> House::world(std::string name, bool make) {
  while (true) {
    if (!worlds_.contains(name) && !store->has_world(name)) {
      if (!make) throw no_such_world(name);
      if (totals_.worlds >= options.max_worlds)
        throw Refusal(503, "full", "the server has all the worlds that --max-worlds allows; delete some, or raise it");
      ++totals_.worlds;
      committer.batch().new_worlds.insert(name);
    }
    WorldPtr& slot = worlds_[name];
    if (!slot) slot = std::make_shared<ResidentWorld>(name);
    WorldPtr found = slot;
    found->used = std::chrono::steady_clock::now();
    if (found->ready) co_return found;
    const Mutex::Lock lock = co_await found->mutex.lock();
    if (found->gone) continue;
    if (!found->ready) co_await load(found);
    co_return found;
  }
}

Task<> House::load(WorldPtr world) {
  const auto journal = [this, weak = std::weak_ptr(world)](JournalRecord made) {
    loop.post([this, weak, record = Record(std::move(made))]() mutable {
      const WorldPtr source = weak.lock();
      if (!source || source->abandoned) return;
      const auto flow = record.flow ? flows_.find(std::stoll(record.flow->key)) : flows_.end();
      recorder.record(*source, flow == flows_.end() ? nullptr : flow->second.get(), std::move(record));
    });
  };
  // An earlier attempt may have failed half-way.
  if (world->world) world->world->stop();
  const World& live = world->world.emplace(plan_world(runtime, story_, options).journal(journal).start());

  const std::map<std::string, Saved> stored = store->entries(world->name);
  std::vector<std::string> saves;
  std::vector<Token> tokens;
  for (const auto& [name, saved] : stored) {
    saves.push_back(saved.json);
    tokens.insert(tokens.end(), saved.tokens.begin(), saved.tokens.end());
    world->entries[name].tokens = saved.tokens;
  }
  if (!saves.empty()) {
    const LoadOptions how{.recipes = recipes(*world, tokens)};
    const LoadResult loaded = co_await loop.answer(live.load_entries(std::move(saves), how));
    log_report(loaded, {{"world", world->name}});
  }

  // These differ only for a new world or an edited story. What that has no place for is now in the entry `carried`.
  const EntryMark beginning;
  WorldEntries fresh = co_await loop.answer(live.save_entries(beginning));
  world->check_standing();
  for (const auto& [name, saved] : stored) {
    if (!fresh.entries.contains(name)) recorder.put_entry(*world, name, std::nullopt, 0);
  }
  for (auto& [name, save] : fresh.entries) {
    const auto old = stored.find(name);
    if (old == stored.end() || old->second.json != save.json)
      recorder.put_entry(*world, name, saved_of(std::move(save)), 0);
  }
  world->ready = true;
}

Task<std::optional<FlowLease>> House::find_flow(std::string world_name, FlowNumber number) {
  while (true) {
    if (deleting_.contains(number)) {
      co_await committer.synced();
      continue;
    }
    if (!flows_.contains(number)) {
      const WorldPtr home = co_await world(world_name);
      if (home->gone || deleting_.contains(number)) continue;
      std::optional<FlowIdentity> stored = identity(world_name, number);
      if (!stored) co_return std::nullopt;
      if (!flows_.contains(number)) admit(number, home, std::move(*stored));
    }
    FlowLease lease{flows_.at(number), nullptr};
    if (lease->world->name != world_name) co_return std::nullopt;
    if (lease->mutex.waiting() >= most_waiting_for_flow)
      throw Refusal(429, "busy", "too many requests are waiting for this flow; send it one at a time");
    lease.lock = co_await lease->mutex.lock();
    if (lease->gone) continue;
    lease->used = lease->world->used = std::chrono::steady_clock::now();
    by_use_.splice(by_use_.end(), by_use_, lease->place);
    try {
      if (!lease->flow) co_await load(lease.resident);
    } catch (...) {
      forget(*lease);
      throw;
    }
    co_return lease;
  }
}

Task<> House::load(ResidentFlowPtr flow) {
  FlowState stored = store->state(flow->number).value();
  flow->turn = std::move(stored.turn);
  flow->tokens = std::move(stored.save.tokens);
  // It may wake at once, and that record must know that there is an alarm to clear.
  if (stored.status == to_string(Status::Sleeping)) flow->status = Status::Sleeping;

  const LoadOptions how{.recovery_knot = options.recover_at, .recipes = recipes(*flow->world, flow->tokens)};
  const std::string key = std::to_string(flow->number);
  const RestoredFlow restored =
      co_await loop.answer(flow->world->world->spawn_saved(std::move(stored.save.json), key, how));
  flow->flow = restored.flow;
  ++metrics.flows_loaded;
  log_report(restored.loaded, {{"world", flow->world->name}, {"flow", flow->number}});
  for (const FlowReport& report : restored.loaded.report.flows) {
    if (!report.resumed && options.recover_at.empty()) flow->unresumable = report.reason;
  }
  if (flow->unresumable.empty()) co_await carry_over(flow);
  for (const Token& token : flow->tokens) committer.retain({flow->world->name, token});
}

/// Gives a flow that has just been loaded a new turn, unless its stored one still holds.
Task<> House::carry_over(ResidentFlowPtr flow) {
  const Turn last = co_await loop.answer(flow->flow->last_turn());
  co_await recorded(flow->world);
  if (flow->turn_id) co_return;  // It has woken.
  if (last.status == Status::Ready) {
    co_await loop.answer(flow->flow->advance());
  } else if (last.status != Status::Sleeping && !ends_alike(last, flow->turn.body)) {
    co_await loop.answer(flow->flow->checkpoint());
  } else {
    flow->turn_id = last.id;
    flow->status = last.status;
    flow->choices = last.choices.size();
    co_return;
  }
  co_await recorded(flow->world);
}

Task<FlowLease> House::add_flow(WorldPtr world, FlowIdentity identity, SpawnOptions spawn) {
  world->check_standing();
  check_room();
  const FlowNumber number = totals_.last_flow + 1;
  spawn.key = std::to_string(number);
  const Flow spawned = world->world->spawn(spawn);
  totals_.last_flow = number;
  ++totals_.flows;
  FlowLease lease{admit(number, world, std::move(identity)), nullptr};
  lease->flow = spawned;
  lease.lock = co_await lease->mutex.lock();
  co_return lease;
}

ResidentFlowPtr House::admit(FlowNumber number, const WorldPtr& world, FlowIdentity identity) {
  auto flow = std::make_shared<ResidentFlow>(number, world, std::move(identity));
  flow->used = std::chrono::steady_clock::now();
  flow->place = by_use_.insert(by_use_.end(), flow.get());
  flows_.emplace(number, flow);
  return flow;
}

}  // namespace troupe::server
