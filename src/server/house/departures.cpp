// Taking worlds and flows out of memory, or deleting them.

#include <algorithm>

#include "house/house.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t evictions_at_once = 4096;
/// Worlds are in no order, so looking for idle ones means looking at them all.
constexpr std::chrono::seconds world_search_period{1};

}  // namespace

Task<bool> House::evict_idle() {
  const Door::Visit visit = co_await door.enter();
  const Moment now = std::chrono::steady_clock::now();
  const auto idle = std::chrono::ceil<Moment::duration>(std::chrono::duration<double>(options.idle_seconds));
  std::vector<Task<>> leaving = idle_flows(now - idle);
  const bool more = leaving.size() == evictions_at_once;
  co_await run_together(loop, std::move(leaving));
  if (now - worlds_searched_ >= std::min<Moment::duration>(idle, world_search_period)) {
    worlds_searched_ = now;
    co_await run_together(loop, idle_worlds(now - idle));
  }
  co_return more;
}

std::vector<Task<>> House::idle_flows(Moment before) {
  std::vector<Task<>> leaving;
  for (const ResidentFlow* flow : by_use_) {
    const bool crowded = flows_.size() - leaving.size() > options.resident_flows;
    if (leaving.size() == evictions_at_once || (!crowded && flow->used > before)) break;
    if (!flow->mutex.held()) leaving.push_back(evict(flows_.at(flow->number)));
  }
  return leaving;
}

std::vector<Task<>> House::idle_worlds(Moment before) {
  std::vector<Task<>> leaving;
  for (const auto& [name, world] : worlds_) {
    const bool crowded = worlds_.size() - leaving.size() > options.resident_flows;
    // Each of its flows in memory, and each request that is using it, shares it.
    if (world.use_count() == 1 && (crowded || world->used <= before)) leaving.push_back(unload(world));
  }
  return leaving;
}

Task<> House::evict(ResidentFlowPtr flow) {
  const Mutex::Lock lock = co_await flow->mutex.lock();
  co_await loop.answer(flow->flow->despawn());
  flow->flow.reset();
  // Its next load reads the disk, so its last waking must be there first.
  co_await synced(flow->world);
  ++metrics.flows_evicted;
  forget(*flow);
}

Task<> House::unload(WorldPtr world) {
  world->ready = false;
  const Mutex::Lock lock = co_await world->mutex.lock();
  if (world->world) {
    co_await loop.answer(world->world->stop());
    co_await recorded(world);
    committer.batch().unloaded_worlds.insert(world->name);
  }
  co_await committer.synced();
  if (!std::exchange(world->gone, true)) worlds_.erase(world->name);
}

Task<> House::unload_all() {
  std::vector<Task<>> leaving;
  leaving.reserve(worlds_.size());
  for (const auto& [name, world] : worlds_) leaving.push_back(unload(world));
  co_await run_together(loop, std::move(leaving));
  by_use_.clear();
  flows_.clear();
}

void House::forget(ResidentFlow& flow) {
  if (std::exchange(flow.gone, true)) return;
  if (flow.flow) flow.flow->despawn();
  by_use_.erase(flow.place);
  flows_.erase(flow.number);
}

void House::delete_flow(ResidentFlow& flow) {
  flow.world->check_standing();
  recorder.delete_flow(flow);
  deleting_.insert(flow.number);
  --totals_.flows;
  forget(flow);
}

Task<> House::delete_world(std::string name) {
  const Door::Visit visit = co_await door.enter_alone();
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
  const Door::Visit visit = co_await door.enter_alone();
  co_await unload_all();
}

}  // namespace troupe::server
