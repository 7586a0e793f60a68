#include "cluster/balancer.hpp"

#include <algorithm>

#include "log.hpp"

namespace troupe::server {
namespace {

/// A node keeps up to this much more than its share, so that worlds do not move to and fro.
constexpr double tolerated_load = 1.1;
constexpr std::int64_t handovers_together = 128;
/// A world that is still in use after this long, as by a large move, stays unless its node is leaving.
constexpr std::chrono::seconds handover_patience{1};
constexpr std::chrono::milliseconds handover_rest{2};

bool is_lock(const Lease& lease) { return lease.name.starts_with('.'); }
bool is_for_world(const Lease& lease) { return lease.state == Lease::State::Held && !is_lock(lease); }

}  // namespace

Task<> Balancer::tidy() {
  const Moment now = std::chrono::steady_clock::now();
  const std::chrono::duration<double> idle(std::max(context_.options.idle_seconds, 1.0));
  const std::vector<LeasePtr> all = context_.leases.all();
  const bool crowded = all.size() > context_.options.resident_flows;
  std::vector<LeasePtr> unused;
  std::vector<Epoch> locks;
  std::vector<Task<>> checks;
  for (const LeasePtr& lease : all) {
    if (is_lock(*lease)) {
      locks.push_back(lease->epoch);
    } else if (!lease->streams.empty()) {
      checks.push_back(
          [](Task<bool> check) -> Task<> { co_await std::move(check); }(context_.leases.confirm(lease, now)));
    } else if (is_for_world(*lease) && lease->users == 0 && (crowded || now - lease->used > idle) &&
               worlds_.peek(lease->name) == nullptr) {
      unused.push_back(lease);
    }
  }
  co_await context_.leases.release(std::move(unused));
  // Its release may have failed, or the answer to its taking been lost.
  if (context_.leases.node() != 0) co_await context_.leases.store().release_locks_except(std::move(locks));
  co_await run_together(context_.loop, std::move(checks));
}

Task<> Balancer::share_load() {
  const std::vector<PeerPtr> others = context_.peers.available();
  std::vector<LeasePtr> own = context_.leases.all();
  std::erase_if(own, [](const LeasePtr& lease) { return !is_for_world(*lease) || lease->used == Moment(); });
  if (others.empty() || std::ssize(own) < others[0]->node.load + 2) co_return;
  std::int64_t total = std::ssize(own);
  for (const PeerPtr& peer : others) total += peer->node.load;
  const std::int64_t share = total / (std::ssize(others) + 1);
  if (static_cast<double>(own.size()) <= static_cast<double>(share) * tolerated_load) co_return;

  const std::int64_t count =
      std::clamp<std::int64_t>(std::min(std::ssize(own) - share, share - others[0]->node.load), 1, handovers_together);
  // Those whose move the fewest clients will notice.
  std::ranges::sort(own, {}, [](const LeasePtr& lease) { return std::pair(lease->streams.size(), lease->used); });
  own.resize(count);
  std::vector<Task<>> handovers;
  handovers.reserve(own.size());
  for (const LeasePtr& lease : own) handovers.push_back(hand_over(lease, others[0]));
  co_await run_together(context_.loop, std::move(handovers));
}

Task<> Balancer::hand_over_all() {
  Leases& leases = context_.leases;
  leases.leaving = true;
  co_await leases.renew();
  if (context_.peers.available().empty()) co_return;
  const Moment known_to_all = std::chrono::steady_clock::now() + 2 * Peers::check_period;
  // A request that was on its way may take one more meanwhile.
  for (bool any = true;
       !context_.peers.available().empty() && (any || std::chrono::steady_clock::now() < known_to_all);) {
    std::vector<Task<>> handovers;
    for (const LeasePtr& lease : leases.all()) {
      if (is_for_world(*lease) && std::ssize(handovers) < handovers_together)
        handovers.push_back(hand_over(lease, nullptr));
    }
    any = !handovers.empty();
    co_await run_together(context_.loop, std::move(handovers));
    co_await context_.loop.pause(handover_rest);
  }
}

/// With no node to hand it `to`, its next request finds it one.
Task<> Balancer::hand_over(LeasePtr lease, PeerPtr to) {
  if (lease->state != Lease::State::Held) co_return;
  lease->state = Lease::State::Leaving;
  const Moment deadline = std::chrono::steady_clock::now() + handover_patience;
  while (lease->users > 0 && !lease->ended()) {
    if (!context_.leases.leaving && std::chrono::steady_clock::now() > deadline) {
      lease->state = Lease::State::Held;
      co_return lease->changed.notify();
    }
    co_await context_.loop.pause(handover_rest);
  }
  if (lease->ended()) co_return;
  try {
    co_await worlds_.put_away(lease->name);
  } catch (const std::exception& error) {
    log(Level::Error, "handover_failed", {{"world", lease->name}, {"message", error.what()}});
    co_return lease->end();
  }
  std::vector<LeasePtr> released(1, lease);
  co_await context_.leases.release(std::move(released));
  if (!to) co_return;
  const HttpRequest request = context_.admin_request("GET", lease->name);
  co_await to->client->send(request);
}

}  // namespace troupe::server
