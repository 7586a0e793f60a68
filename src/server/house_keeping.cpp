// Taking worlds and flows out of memory, and bringing sleepers back when they are due.

#include <algorithm>

#include <fmt/core.h>

#include "house.hpp"

namespace troupe::server {
namespace {

constexpr std::int64_t rechecks_at_once = 256;
constexpr std::size_t evictions_at_once = 4096;
/// When a sleeper that cannot be loaded is tried again.
constexpr WallTime retry_milliseconds = 60'000;
/// How long sleepers are left alone after a commit has failed.
constexpr std::chrono::seconds respite{1};

}  // namespace

void House::forget(ResidentFlow& flow) {
  if (std::exchange(flow.gone, true)) return;
  if (flow.flow) flow.flow->despawn();
  by_use_.erase(flow.place);
  flows_.erase(flow.number);
}

void House::forget(ResidentWorld& world) {
  world.ready = false;
  if (!std::exchange(world.gone, true)) worlds_.erase(world.name);
}

void House::committed(const Batch& batch, bool failed) {
  if (!failed) {
    ++metrics.commits;
    for (const auto& [flow, write] : batch.flows) metrics.turns += write.turns.size();
    for (const auto& [flow, world] : batch.deleted_flows) deleting_.erase(flow);
    return audience.announce(batch);
  }
  ++metrics.failed_commits;
  failed_at_ = std::chrono::steady_clock::now();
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

void House::tidy() {
  const Moment now = std::chrono::steady_clock::now();
  if (!waking_ && now > failed_at_ + respite) loop.spawn(wake_due());
  if (reserved_) return;

  const std::chrono::duration<double> idle(options.idle_seconds);
  if (evictions_ == 0) {
    std::vector<FlowPtr> leaving;
    for (const ResidentFlow* flow : by_use_) {
      const bool crowded = flows_.size() - leaving.size() > options.resident_flows;
      if (leaving.size() == evictions_at_once || (!crowded && now - flow->used < idle)) break;
      leaving.push_back(flows_.at(flow->number));
    }
    for (FlowPtr& flow : leaving) loop.spawn(evict(std::move(flow), Tally(evictions_)));
  }

  if (now - worlds_tidied_ < std::min<std::chrono::duration<double>>(idle, std::chrono::seconds(1))) return;
  worlds_tidied_ = now;
  std::vector<WorldPtr> leaving;
  for (const auto& [name, world] : worlds_) {
    // Each of its flows in memory, and each request that is using it, shares it.
    if (world.use_count() == 1 && (now - world->used >= idle || worlds_.size() - leaving.size() > options.resident_flows))
      leaving.push_back(world);
  }
  for (WorldPtr& world : leaving) loop.spawn(evict(std::move(world)));
}

Task<> House::evict(FlowPtr flow, Tally /*running*/) {
  const Moment used = flow->used;
  const Visit visit = co_await enter();
  const Mutex::Lock lock = co_await flow->mutex.lock();
  if (flow->gone || flow->used != used || !flow->flow) co_return;
  try {
    co_await loop.answer(flow->flow->despawn());
    flow->flow.reset();
    // Its next load reads the disk, so its last waking must be there first.
    co_await synced(flow->world);
  } catch (const std::exception&) {
    if (!flow->world->abandoned) throw;
  }
  ++metrics.flows_evicted;
  forget(*flow);
}

Task<> House::evict(WorldPtr world) {
  const Visit visit = co_await enter();
  co_await unload(std::move(world));
}

Task<> House::unload(WorldPtr world) {
  world->ready = false;
  const Mutex::Lock lock = co_await world->mutex.lock();
  if (world->gone) co_return;
  if (world->world) {
    co_await loop.answer(world->world->stop());
    co_await recorded(world);
    committer.batch().unloaded_worlds.insert(world->name);
  }
  co_await committer.synced();
  forget(*world);
}

Task<> House::unload_all() {
  std::vector<WorldPtr> all;
  std::vector<Future<void>> stops;
  for (const auto& [name, world] : worlds_) {
    if (!world->world) continue;
    all.push_back(world);
    stops.push_back(world->world->stop());
  }
  for (std::size_t index = 0; index < all.size(); ++index) {
    co_await loop.answer(std::move(stops[index]));
    co_await recorded(all[index]);
    committer.batch().unloaded_worlds.insert(all[index]->name);
  }
  co_await committer.synced();
  by_use_.clear();
  flows_.clear();
  worlds_.clear();
}

Task<> House::replace_story(Story story) {
  co_await unload_all();
  // Conditions may have been edited.
  committer.batch().all_alarms_due = true;
  co_await committer.synced();
  story_ = std::move(story);
}

Task<> House::delete_world(std::string name) {
  if (const auto found = worlds_.find(name); found != worlds_.end()) {
    const WorldPtr world = found->second;
    co_await unload(world);
    for (auto next = by_use_.begin(); next != by_use_.end();) {
      ResidentFlow& flow = **next++;
      if (flow.world == world) forget(flow);
    }
  }
  if (!store->has_world(name)) throw no_such_world(name);
  committer.batch().deleted_worlds.insert(name);
  co_await committer.synced();
  totals_ = store->totals();
}

Task<> House::close() {
  closing_ = true;
  const Visit visit = co_await enter_alone();
  co_await unload_all();
}

Task<> House::wake_due() {
  const std::unique_ptr<bool, void (*)(bool*)> waking(&(waking_ = true), [](bool* flag) { *flag = false; });
  for (bool more = true; more;) {
    const Visit visit = co_await enter();
    if (closing_) break;
    const std::uint64_t failures = metrics.failed_commits;
    const std::vector<InWorld<FlowNumber>> due = store->due(wall_now(), rechecks_at_once);
    for (const InWorld<FlowNumber>& flow : due) loop.spawn(recheck(flow, Tally(rechecks_)));
    while (rechecks_ > 0) co_await rechecked_.wait();
    if (!due.empty()) co_await committer.synced();
    more = std::ssize(due) == rechecks_at_once && failures == metrics.failed_commits;
  }
}

/// Checks a sleeper's condition, which replaces its alarm whatever the outcome.
Task<> House::recheck(InWorld<FlowNumber> due, Tally /*running*/) {
  const std::uint64_t failures = metrics.failed_commits;
  try {
    const FlowLease lease = co_await flow(due.first, due.second);
    if (!lease->unresumable.empty()) throw Error(ErrorCode::WrongState, lease->unresumable);
    lease->rechecking = true;
    // If a waking that is under way moves the flow on, this fails, and that record replaces the alarm.
    if (lease->status == Status::Sleeping) lease->flow->advance();
    co_await loop.answer(lease->flow->last_turn());
    co_await recorded(lease->world);
    if (std::exchange(lease->rechecking, false)) recorder.put_alarm(*lease, std::nullopt);
  } catch (const std::exception& error) {
    if (failures == metrics.failed_commits && !deleting_.contains(due.second) && store->identity(due.second)) {
      log(Level::Error, "wake_failed", {{"world", due.first}, {"flow", due.second}, {"message", error.what()}});
      committer.batch().alarms[due.second] = {due.first, wall_now() + retry_milliseconds, {}};
    }
  }
  rechecked_.notify();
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
