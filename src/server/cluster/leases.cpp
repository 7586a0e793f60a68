#include "cluster/leases.hpp"

#include <algorithm>
#include <set>

#include <troupe/error.hpp>

#include "log.hpp"
#include "refusal.hpp"

namespace troupe::server {
namespace {

constexpr std::chrono::milliseconds lock_rest{25};
/// Longer than a node that is frozen keeps its leases.
constexpr std::chrono::seconds lock_patience{20};

std::vector<Epoch> epochs_of(const auto& leases) {
  std::vector<Epoch> epochs;
  epochs.reserve(leases.size());
  for (const LeasePtr& lease : leases) epochs.push_back(lease->epoch);
  return epochs;
}

}  // namespace

Leases::Claim::Claim(Leases& all, LeasePtr lease) : all_(&all), lease_(std::move(lease)) {
  if (lease_) ++lease_->users;
}

Leases::Claim& Leases::Claim::operator=(Claim&& other) noexcept {
  std::swap(all_, other.all_);
  std::swap(lease_, other.lease_);
  std::swap(releases_, other.releases_);
  return *this;
}

Leases::Claim::~Claim() {
  if (!lease_ || --lease_->users > 0) return;
  lease_->changed.notify();
  if (releases_) all_->loop_.spawn(all_->release({lease_}));
}

Task<> Leases::join(Joining self) {
  self_ = std::move(self);
  if (shared()) co_await renew();
}

Task<> Leases::renew() {
  const Mutex::Lock lock = co_await renewing_.lock();
  if (node_ != 0) {
    try {
      const std::vector<Node> nodes = co_await store_->renew(load(), leaving);
      co_return peers_.update(nodes, self_.flags);
    } catch (const Error& error) {
      log(Level::Error, "leases_lost", {{"node", node_}, {"worlds", load()}, {"message", error.what()}});
    }
    node_ = 0;
    for (const LeasePtr& lease : all()) lose(*lease);
  }
  node_ = co_await store_->join(self_);
  log(Level::Info, "joined", {{"node", node_}, {"address", self_.address}});
  const std::vector<Node> nodes = co_await store_->renew(0, leaving);
  peers_.update(nodes, self_.flags);
}

Task<> Leases::leave() {
  const Mutex::Lock lock = co_await renewing_.lock();
  for (const LeasePtr& lease : all()) lease->end();
  if (std::exchange(node_, 0) != 0) co_await store_->leave();
}

LeasePtr Leases::find(const std::string& name) const {
  const auto found = leases_.find(name);
  return found != leases_.end() && !found->second->ended() ? found->second : nullptr;
}

std::vector<LeasePtr> Leases::all() {
  std::erase_if(leases_, [](const auto& each) { return each.second->ended() && each.second->users == 0; });
  std::vector<LeasePtr> held;
  for (const auto& [name, lease] : leases_) {
    if (!lease->ended()) held.push_back(lease);
  }
  return held;
}

Task<Leases::Claim> Leases::claim(std::string name, NodeNumber from) {
  if (!shared()) co_return Claim(*this, nullptr);
  const auto alone = co_await taking_.lock(name);
  while (leases_.contains(name)) {
    const LeasePtr lease = leases_.at(name);
    if (lease->state == Lease::State::Held) co_return Claim(*this, lease);
    if (lease->ended() && lease->users == 0) {
      leases_.erase(name);
    } else {
      co_await lease->changed.wait();
    }
  }
  const NodeNumber as = node_;
  if (as == 0) throw storage_failed();
  const Moment asked = std::chrono::steady_clock::now();
  const Epoch epoch = co_await store_->take(name, from);
  if (as != node_) throw storage_failed();
  if (epoch == 0) co_return Claim();
  ++taken;
  const auto lease = std::make_shared<Lease>(name, epoch, asked);
  leases_.emplace(name, lease);
  co_return Claim(*this, lease);
}

Task<Leases::Claim> Leases::lock(std::string name) {
  name.insert(0, ".");
  for (const Moment end = std::chrono::steady_clock::now() + lock_patience; std::chrono::steady_clock::now() < end;) {
    Claim claimed = co_await claim(name);
    claimed.releases_ = true;
    if (claimed) co_return std::move(claimed);
    co_await loop_.pause(lock_rest);
    // While the server starts, nothing else would find out that the holder has died.
    co_await renew();
  }
  throw Refusal(503, "busy", "another server is making this change, or another to the same story; try again");
}

Task<bool> Leases::confirm(LeasePtr lease, Moment since) {
  if (!lease) co_return true;
  while (lease->confirmed < since && !lease->ended()) {
    unconfirmed_.insert(lease);
    const Mutex::Lock lock = co_await confirming_.lock();
    if (lease->confirmed >= since || unconfirmed_.empty()) continue;
    const std::unordered_set<LeasePtr> asked = std::exchange(unconfirmed_, {});
    const Moment now = std::chrono::steady_clock::now();
    const std::vector<Epoch> answer = co_await store_->current(epochs_of(asked));
    const std::set<Epoch> current(answer.begin(), answer.end());
    for (const LeasePtr& each : asked) {
      if (current.contains(each->epoch)) {
        each->confirmed = std::max(each->confirmed, now);
      } else {
        lose(*each);
      }
    }
  }
  co_return lease->confirmed >= since;
}

Task<> Leases::release(std::vector<LeasePtr> leases) {
  for (const LeasePtr& lease : leases) lease->end();
  if (!leases.empty() && node_ != 0) co_await store_->release(epochs_of(leases));
}

void Leases::lose(Lease& lease) {
  lost += lease.ended() ? 0 : 1;
  lease.end();
}

}  // namespace troupe::server
