#include "house/alarms.hpp"

#include "log.hpp"

namespace troupe::server {
namespace {

constexpr std::int64_t rechecks_at_once = 256;
/// When a sleeper that cannot be loaded is tried again.
constexpr WallTime retry_milliseconds = 60'000;

/// Replaces the flow's alarm, whatever the outcome.
Task<> recheck(House& house, FlowLease flow) {
  // Another edition will make its alarm due.
  if (!flow->unresumable.empty()) co_return house.recorder.put_alarm(*flow, never);
  flow->rechecking = true;
  // If a waking that is under way moves the flow on, this fails, and that record replaces the alarm.
  if (flow->status == Status::Sleeping) flow->flow->advance();
  co_await house.loop.answer(flow->flow->last_turn());
  co_await house.recorded(flow->world);
  if (std::exchange(flow->rechecking, false)) house.recorder.put_alarm(*flow, never);
}

Task<> wake(House& house, InWorld<FlowNumber> due) {
  const std::uint64_t failures = house.metrics.failed_commits;
  try {
    std::optional<FlowLease> flow = co_await house.find_flow(due.first, due.second);
    if (flow) co_await recheck(house, std::move(*flow));
  } catch (const std::exception& error) {
    if (failures != house.metrics.failed_commits) throw storage_failed();
    log(Level::Error, "wake_failed", {{"world", due.first}, {"flow", due.second}, {"message", error.what()}});
    house.committer.batch().alarms[due.second] = Alarm{due.first, wall_now() + retry_milliseconds};
  }
}

}  // namespace

Task<bool> wake_due(House& house) {
  const Door::Visit visit = co_await house.door.enter();
  std::vector<Task<>> wakings;
  for (InWorld<FlowNumber>& due : house.store->due(wall_now(), rechecks_at_once))
    wakings.push_back(wake(house, std::move(due)));
  if (wakings.empty()) co_return false;
  const bool more = std::ssize(wakings) == rechecks_at_once;
  co_await run_together(house.loop, std::move(wakings));
  co_await house.committer.synced();
  co_return more;
}

}  // namespace troupe::server
