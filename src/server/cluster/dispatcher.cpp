#include "cluster/dispatcher.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace troupe::server {
namespace {

/// Longer than any failure of a node takes to get over.
constexpr std::chrono::seconds dispatch_patience{15};
/// When every node is stopping, each may be waiting for a world that another keeps until it has stopped.
constexpr std::chrono::seconds last_dispatch_patience{1};
constexpr std::chrono::milliseconds longest_dispatch_rest{100};
constexpr std::size_t most_owners_known = 100'000;

}  // namespace

Task<HttpResponse> Dispatcher::send(const WorldRequest& sent) {
  const Moment start = std::chrono::steady_clock::now();
  bool maybe_taken = false;
  for (std::chrono::milliseconds rest{1};; rest = std::min(2 * rest, longest_dispatch_rest)) {
    Delivery delivery;
    try {
      delivery = co_await attempt(sent);
    } catch (const std::exception&) {
      if (maybe_taken) throw outcome_unknown();
      throw;
    }
    if (delivery.outcome == Delivery::Outcome::Answered) {
      if (maybe_taken && delivery.response.status == 503) throw outcome_unknown();
      co_return std::move(delivery.response);
    }
    maybe_taken |= delivery.outcome == Delivery::Outcome::NotAnswered && sent.request.method != "GET";
    // The node that forwarded it looks again, so that no request goes round in a ring.
    const bool forwarded_here = sent.request.node != 0;
    const bool all_leave = leases_.leaving && peers_.available().empty();
    const bool late =
        std::chrono::steady_clock::now() - start >= (all_leave ? last_dispatch_patience : dispatch_patience);
    if (maybe_taken && (!sent.repeatable || forwarded_here || late)) throw outcome_unknown();
    if (forwarded_here) throw misdirected();
    if (late)
      throw Refusal(503, "no_owner", fmt::format("no server could be found to take world '{}'; try again", sent.world));
    co_await loop_.pause(rest);
  }
}

Task<Delivery> Dispatcher::attempt(const WorldRequest& sent) {
  Place place;
  if (LeasePtr lease = leases_.find(sent.world); lease && lease->state == Lease::State::Held) {
    place.here = Leases::Claim(leases_, std::move(lease));
  } else {
    place = co_await find_place(sent);
  }
  if (place.here || place.no_world) co_return co_await answer_here(sent, place.here.lease());
  if (!place.peer) co_return Delivery{Delivery::Outcome::NotSent};

  ++forwarded;
  Delivery delivery = co_await place.peer->client->send(sent.request);
  if (delivery.response.status == misdirected_status) delivery.outcome = Delivery::Outcome::NotSent;
  if (delivery.outcome != Delivery::Outcome::Answered) owners_.erase(sent.world);
  co_return delivery;
}

Task<Dispatcher::Place> Dispatcher::find_place(const WorldRequest& sent) {
  const bool may_forward = sent.request.node == 0;
  if (const LeasePtr leaving = leases_.find(sent.world)) {
    co_await leaving->changed.wait();
    co_return Place();
  }
  if (const auto known = owners_.find(sent.world); may_forward && known != owners_.end()) {
    const PeerPtr peer = peers_.find(known->second);
    if (peer && !peer->is_unreachable()) co_return Place{.peer = peer};
  }

  const Owner owner = co_await leases_.store().owner(sent.world);
  NodeNumber from = 0;
  if (owner.node == 0) {
    if (!owner.world_exists && !sent.may_make_world) co_return Place{.no_world = true};
    const std::vector<PeerPtr> others = peers_.available();
    if (!others.empty() && !may_forward && leases_.leaving) co_return Place();
    if (!others.empty() && may_forward && (leases_.leaving || others[0]->node.load < leases_.load())) {
      ++others[0]->node.load;
      co_return remember(sent.world, others[0]);
    }
  } else if (owner.node != leases_.node()) {
    if (!may_forward) co_return Place();
    if (!peers_.find(owner.node)) co_await leases_.renew();
    const PeerPtr peer = peers_.find(owner.node);
    if (!peer || !peer->is_unreachable()) co_return remember(sent.world, peer);
    from = owner.node;
  }
  Place place;
  place.here = co_await leases_.claim(sent.world, from);
  co_return place;
}

Dispatcher::Place Dispatcher::remember(const std::string& world, PeerPtr peer) {
  if (owners_.size() >= most_owners_known) owners_.clear();
  if (peer) owners_[world] = peer->node.number;
  return {.peer = std::move(peer)};
}

/// An answer stands only if the lease was this node's after the request came, since no other node can then have
/// answered with anything newer.
Task<Delivery> Dispatcher::answer_here(const WorldRequest& sent, LeasePtr lease) {
  const Moment start = std::chrono::steady_clock::now();
  Delivery delivery{Delivery::Outcome::Answered};
  delivery.response = co_await sent.answer(lease);
  if (!lease) co_return delivery;
  if (delivery.response.status != 404) lease->used = start;
  const bool cut_short = delivery.response.status == 503 && (lease->ended() || lease->failed >= start);
  bool confirmed = lease->confirmed >= start;
  if (!confirmed && !cut_short) confirmed = co_await leases_.confirm(lease, start);
  if (confirmed && !cut_short) co_return delivery;
  // Only a commit that began after the request came can have any part of it.
  if (lease->in_doubt || lease->committed >= start) co_return Delivery{Delivery::Outcome::NotAnswered};
  if (lease->ended()) delivery.outcome = Delivery::Outcome::NotSent;
  co_return delivery;
}

}  // namespace troupe::server
