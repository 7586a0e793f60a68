// Finding worlds and flows, and bringing them into memory. house_keeping.cpp takes them out again.

#include "house.hpp"

#include <boost/json.hpp>
#include <fmt/core.h>

#include <troupe/json.hpp>

#include "script.hpp"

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

Refusal no_such_flow(const std::string& world, FlowNumber flow) {
  return {404, "no_such_flow", fmt::format("world '{}' has no flow {}; list its flows, or make one", world, flow)};
}

Refusal no_such_world(const std::string& world) {
  return {404, "no_such_world", fmt::format("there is no world '{}'; making a flow in it makes it", world)};
}

House::House(Loop& loop, const Options& options, Story story)
    : loop(loop),
      options(options),
      store(Store::open_sqlite(options.database)),
      committer(loop, *store, static_cast<WallTime>(options.history_hours * 3'600'000),
                [this](const Batch& batch, bool failed) { committed(batch, failed); }),
      runtime({.threads = options.threads,
               .on_error = [](std::string_view message) { log(Level::Error, "runtime", {{"message", message}}); }}),
      recorder(committer, metrics, runtime),
      story_(std::move(story)),
      totals_(store->totals()),
      door_(loop),
      rechecked_(loop) {}

void House::Leave::operator()(House* house) const {
  if (alone) house->reserved_ = false;
  if (alone || --house->visits_ == 0) house->door_.notify();
}

Task<House::Visit> House::enter() {
  while (reserved_) co_await door_.wait();
  ++visits_;
  co_return Visit(this);
}

Task<House::Visit> House::enter_alone() {
  while (reserved_) co_await door_.wait();
  reserved_ = true;
  while (visits_ > 0) co_await door_.wait();
  co_return Visit(this, Leave{true});
}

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
    if (!slot) slot = std::make_shared<ResidentWorld>(loop, name);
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
  const auto journal = [this, weak = std::weak_ptr(world)](JournalRecord record) {
    loop.post([this, weak, record = std::move(record)]() mutable {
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
  std::set<std::string> kept;
  if (!saves.empty()) {
    const LoadOptions how{.recipes = recipes(*world, tokens)};
    const LoadResult loaded = co_await loop.answer(live.load_entries(std::move(saves), how));
    log_report(loaded, {{"world", world->name}});
    // So that serving the wrong story by mistake costs no variable.
    for (const std::string& variable : loaded.report.unknown_variables) kept.insert("globals/" + variable);
  }

  // These differ only for a new world or an edited story.
  const EntryMark beginning;
  WorldEntries fresh = co_await loop.answer(live.save_entries(beginning));
  if (world->abandoned) throw storage_failed();
  for (const auto& [name, saved] : stored) {
    if (!fresh.entries.contains(name) && !kept.contains(name)) recorder.put_entry(*world, name, std::nullopt, 0);
  }
  for (auto& [name, save] : fresh.entries) {
    const auto old = stored.find(name);
    if (old == stored.end() || old->second.json != save.json)
      recorder.put_entry(*world, name, saved_of(std::move(save)), 0);
  }
  world->ready = true;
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

Task<FlowLease> House::flow(std::string world_name, FlowNumber number) {
  while (true) {
    if (!flows_.contains(number)) {
      const WorldPtr home = co_await world(world_name);
      if (home->gone) continue;
      std::optional<FlowIdentity> stored = identity(world_name, number);
      if (!stored || deleting_.contains(number)) throw no_such_flow(world_name, number);
      if (!flows_.contains(number)) admit(number, home, std::move(*stored));
    }
    FlowLease lease{flows_.at(number), nullptr};
    if (lease->world->name != world_name) throw no_such_flow(world_name, number);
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

Task<> House::load(FlowPtr flow) {
  std::optional<FlowState> stored = store->state(flow->number);
  if (!stored) throw no_such_flow(flow->world->name, flow->number);
  flow->turn = std::move(stored->turn);
  flow->tokens = std::move(stored->save.tokens);
  // It may wake at once, and that record must know that there is an alarm to clear.
  if (stored->status == to_string(Status::Sleeping)) flow->status = Status::Sleeping;

  const LoadOptions how{.recovery_knot = options.recover_at, .recipes = recipes(*flow->world, flow->tokens)};
  const std::string key = std::to_string(flow->number);
  const RestoredFlow restored =
      co_await loop.answer(flow->world->world->spawn_saved(std::move(stored->save.json), key, how));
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
Task<> House::carry_over(FlowPtr flow) {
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

void House::check_room() const {
  if (totals_.flows >= options.max_flows)
    throw Refusal(503, "full", "the server has all the flows that --max-flows allows; delete some, or raise it");
}

Task<FlowLease> House::add_flow(WorldPtr world, FlowIdentity identity, SpawnOptions spawn) {
  if (world->abandoned) throw storage_failed();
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

FlowPtr House::admit(FlowNumber number, const WorldPtr& world, FlowIdentity identity) {
  auto flow = std::make_shared<ResidentFlow>(loop, number, world, std::move(identity));
  flow->used = std::chrono::steady_clock::now();
  flow->place = by_use_.insert(by_use_.end(), flow.get());
  flows_.emplace(number, flow);
  return flow;
}

void House::delete_flow(ResidentFlow& flow) {
  if (flow.world->abandoned) throw storage_failed();
  recorder.delete_flow(flow);
  deleting_.insert(flow.number);
  --totals_.flows;
  forget(flow);
}

Task<> House::recorded(WorldPtr world) {
  co_await loop.answer(world->world->journaled());
  if (world->abandoned) throw storage_failed();
}

Task<> House::synced(WorldPtr world) {
  co_await recorded(world);
  co_await committer.synced();
}

}  // namespace troupe::server
