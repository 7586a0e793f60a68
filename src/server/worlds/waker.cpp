#include "worlds/waker.hpp"

#include <map>

#include "finally.hpp"
#include "log.hpp"

namespace troupe::server {
namespace {

constexpr std::int64_t alarms_at_once = 256;
constexpr std::size_t most_busy_worlds = 256;
/// When a flow whose world cannot be started is tried again.
constexpr WallTime retry_milliseconds = 60'000;

/// Replaces the flow's alarm, whatever the outcome.
Task<> wake_flow(ResidentWorld& world, FlowNumber number) {
  const LockedFlow flow = co_await world.lock_flow(number);
  if (!flow) co_return;
  try {
    co_await flow->load();
    co_await world.recorded();
    flow->renew_alarm();
  } catch (const std::exception& error) {
    if (world.state() == ResidentWorld::State::Gone) throw;
    log(Level::Error, "wake_failed", {{"world", world.row().name}, {"flow", number}, {"message", error.what()}});
    world.changes().flows[number].alarm.emplace(Alarm{wall_now() + retry_milliseconds});
  }
}

}  // namespace

Task<bool> Waker::wake_due() {
  // Trying in vain would only fail more commits.
  if (busy_.size() >= most_busy_worlds || !context_.committer.healthy()) co_return false;
  std::vector<WorldNumber> except(busy_.begin(), busy_.end());
  const Page<DueAlarm> due = co_await context_.store->due(wall_now(), std::move(except), alarms_at_once);
  std::map<std::pair<WorldNumber, std::string>, std::vector<FlowNumber>> by_world;
  for (const DueAlarm& alarm : due.items) by_world[{alarm.world, alarm.world_name}].push_back(alarm.flow);
  backlog_ = due.more || (backlog_ && !busy_.empty());
  for (auto& [world, flows] : by_world) {
    busy_.insert(world.first);
    context_.loop.spawn(wake_world(world.first, world.second, std::move(flows)));
  }
  co_return backlog_;
}

Task<> Waker::wake_world(WorldNumber number, std::string name, std::vector<FlowNumber> flows) {
  const Finally done([&] { busy_.erase(number); });
  const Leases::Claim claim = co_await context_.leases.claim(name);
  if (!claim) co_return;
  if (claim.lease()) claim.lease()->used = std::chrono::steady_clock::now();
  const LockedWorld world = co_await worlds_.open(std::move(name));
  if (!world || world->row().number != number) co_return;
  std::vector<Task<>> wakings;
  wakings.reserve(flows.size());
  for (const FlowNumber flow : flows) wakings.push_back(wake_flow(*world, flow));
  co_await run_together(context_.loop, std::move(wakings));
  co_await world->synced();
}

}  // namespace troupe::server
