#include "worlds/world_cache.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "log.hpp"
#include "worlds/moving.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t evictions_at_once = 512;
/// Worlds are in no order, so looking for idle ones means looking at them all.
constexpr std::chrono::seconds world_search_period{1};
/// A request waits for the trial of a world with no more flows than this, which takes some tens of milliseconds.
constexpr std::int64_t small_world = 200;

}  // namespace

Refusal no_such_world(const std::string& world) {
  return {404, "no_such_world", fmt::format("there is no world '{}'; making a flow in it makes it", world)};
}

Refusal world_exists(const std::string& world) {
  return {409, "exists", fmt::format("there is a world '{}' already; name another, or delete that one first", world)};
}

WorldDraft::WorldDraft(WorldCache& cache, WorldPtr world, KeyedMutex<std::string>::Lock name,
                       ResidentWorld::Transaction all)
    : cache_(cache), world_(std::move(world)), name_(std::move(name)), all_(std::move(all)) {
  ++cache_.drafts_;
  world_->write_row(world_->row());
}

WorldDraft::~WorldDraft() {
  --cache_.drafts_;
  if (!kept_) world_->abandon();
}

Task<> WorldDraft::keep() {
  co_await world_->recorded();
  all_.end();
  co_await world_->synced();
  kept_ = true;
  world_->used = std::chrono::steady_clock::now();
  // A later commit of it may already have failed.
  if (world_->state() != ResidentWorld::State::Gone) cache_.worlds_.emplace(world_->row().name, world_);

  // An activation meanwhile has gone through the stored worlds without this one.
  Catalog& catalog = cache_.context_.catalog;
  bool is_current = true;
  try {
    co_await catalog.refresh();
  } catch (const Error&) {
    is_current = false;  // The world is made, so its request must not fail.
  }
  StoredWorld row = world_->row();
  if (world_->state() != ResidentWorld::State::Gone &&
      (!is_current || row.judged != catalog.story(row.story).activation)) {
    row.judge_again = true;
    world_->write_row(std::move(row));
  }
}

LeasePtr WorldCache::lease_of(const std::string& name) const {
  LeasePtr lease = context_.leases.find(name);
  if (!lease && context_.leases.shared()) throw storage_failed();
  return lease;
}

WorldPtr WorldCache::make(StoredWorld row, const LeasePtr& lease) {
  // What was read under a lease that has ended may be out of date.
  if (lease && lease->ended()) throw storage_failed();
  auto on_gone = [this, name = row.name] { worlds_.erase(name); };
  return ResidentWorld::make(context_, std::move(row), lease, std::move(on_gone));
}

const ResidentWorld* WorldCache::peek(const std::string& name) const {
  const auto found = worlds_.find(name);
  return found != worlds_.end() ? found->second.get() : nullptr;
}

Task<WorldPtr> WorldCache::find(std::string name) {
  if (const auto found = worlds_.find(name); found != worlds_.end()) co_return found->second;
  const auto lock = co_await names_.lock(name);
  if (const auto found = worlds_.find(name); found != worlds_.end()) co_return found->second;
  const LeasePtr lease = lease_of(name);
  std::optional<StoredWorld> row = co_await context_.store->world(name);
  if (!row) co_return nullptr;
  // Its last node may have known of a later activation, and judging it by an earlier one would move it back.
  co_await context_.catalog.refresh();
  const WorldPtr world = make(std::move(*row), lease);
  co_return worlds_[name] = world;
}

Task<LockedWorld> WorldCache::open(std::string name) {
  for (bool judged = false;;) {
    LockedWorld locked;
    locked.world = co_await find(name);
    if (!locked) co_return locked;
    locked->used = std::chrono::steady_clock::now();
    const StoredStory& story = context_.catalog.story(locked->row().story);
    if (locked->row().version != story.active && locked->row().judged != story.activation &&
        !std::exchange(judged, true))
      co_await judge_if_quick(locked.world);
    locked.lock = co_await locked->access.lock_shared();
    if (locked->state() != ResidentWorld::State::Gone) co_return locked;
  }
}

Task<> WorldCache::judge_if_quick(WorldPtr world) {
  const StoredStory story = context_.catalog.story(world->row().story);
  if (world->too_large_for == story.activation) co_return;
  try {
    if (world->row().version != unknown_version) {
      const Page<FlowSummary> some = co_await context_.store->summaries(world->row().number, 0, small_world);
      if (some.more) world->too_large_for = story.activation;
      if (some.more) co_return;
    }
    co_await judge(world);
  } catch (const std::exception& error) {
    // It plays on where it is, as when the disk is full.
    log(Level::Error, "move_failed", {{"world", world->row().name}, {"message", error.what()}});
  }
}

Task<std::unique_ptr<WorldDraft>> WorldCache::draft(std::string name, std::string story,
                                                    std::optional<VersionNumber> version) {
  if (worlds_.contains(name)) co_return nullptr;
  auto lock = co_await names_.lock(name);
  const LeasePtr lease = lease_of(name);
  const std::optional<StoredWorld> stored = co_await context_.store->world(name);
  if (stored) co_return nullptr;

  co_await context_.catalog.refresh();
  const StoredStory current = context_.catalog.story(story);
  const VersionPtr made_from = co_await context_.catalog.version(story, version.value_or(current.active));
  StoredWorld row{.name = name, .story = story, .version = made_from->number, .places = made_from->places};
  row.number = co_await context_.store->new_world_number();
  row.judged = current.activation;
  row.judge_again = row.version != current.active;
  WorldPtr world = make(std::move(row), lease);
  ResidentWorld::Transaction all = co_await world->begin_transaction();
  if (context_.committer.totals.worlds + drafts_ >= context_.options.max_worlds) {
    world->abandon();
    throw Refusal(503, "full", "the server has all the worlds that --max-worlds allows; delete some, or raise it");
  }
  co_return std::make_unique<WorldDraft>(*this, std::move(world), std::move(lock), std::move(all));
}

Task<> WorldCache::erase(std::string name, std::optional<Receipt> receipt) {
  while (true) {
    const WorldPtr world = co_await find(name);
    if (!world) throw no_such_world(name);
    co_await world->evict_flows();
    const SharedMutex::Lock alone = co_await world->access.lock();
    if (world->state() == ResidentWorld::State::Gone) continue;
    co_await world->stop();
    world->write_deletion();
    if (receipt) world->changes().receipts.push_back(std::move(*receipt));
    co_await world->synced();
    co_return world->abandon();
  }
}

bool WorldCache::evict_idle() {
  const Options& options = context_.options;
  const Moment now = std::chrono::steady_clock::now();
  const auto idle = std::chrono::ceil<Moment::duration>(std::chrono::duration<double>(options.idle_seconds));
  std::vector<ResidentFlow*> leaving;
  for (ResidentFlow* flow : context_.flows_by_use) {
    const bool crowded = context_.flows_by_use.size() - leaving.size() > options.resident_flows;
    if (leaving.size() == evictions_at_once || (!crowded && flow->used > now - idle)) break;
    if (!flow->mutex.held()) leaving.push_back(flow);
  }
  for (ResidentFlow* flow : leaving) flow->world().evict_soon(*flow);
  if (now - worlds_searched_ >= std::min<Moment::duration>(idle, world_search_period)) {
    worlds_searched_ = now;
    evict_idle_worlds(now - idle);
  }
  return leaving.size() == evictions_at_once;
}

void WorldCache::evict_idle_worlds(Moment before) {
  std::vector<WorldPtr> leaving;
  for (const auto& [name, world] : worlds_) {
    const bool crowded = worlds_.size() - leaving.size() > context_.options.resident_flows;
    // Each task that is using it shares it.
    if (world.use_count() == 1 && world->flow_count() == 0 && (crowded || world->used <= before))
      leaving.push_back(world);
    if (leaving.size() == evictions_at_once) {
      worlds_searched_ = {};
      break;
    }
  }
  for (WorldPtr& world : leaving) context_.loop.spawn(unload(std::move(world)));
}

Task<> WorldCache::unload(WorldPtr world) {
  const SharedMutex::Lock alone = co_await world->access.lock();
  if (world->state() == ResidentWorld::State::Gone) co_return;
  co_await world->stop();
  // A task that has found it meanwhile may be about to write.
  if (world.use_count() == 2) world->abandon();
}

Task<> WorldCache::put_away(const std::string& name) {
  if (const auto found = worlds_.find(name); found != worlds_.end()) co_await unload(found->second);
}

Task<> WorldCache::close() {
  std::vector<Task<>> leaving;
  leaving.reserve(worlds_.size());
  for (const auto& [name, world] : worlds_) leaving.push_back(unload(world));
  return run_together(context_.loop, std::move(leaving));
}

void WorldCache::write_metrics(Exposition& out) const {
  std::uint64_t handles = 0;
  for (const auto& [name, world] : worlds_) {
    if (world->state() != ResidentWorld::State::Running) continue;
    for (const auto& [kind, retention] : world->runtime().retention()) handles += retention.live;
  }
  out.gauge("worlds_resident", "Worlds in memory.", worlds_.size());
  out.gauge("flows_resident", "Flows in memory.", context_.flows_by_use.size());
  out.gauge("handles_resident", "Handles whose resources are in memory.", handles);
}

}  // namespace troupe::server
