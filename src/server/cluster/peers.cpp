#include "cluster/peers.hpp"

#include <algorithm>

#include "log.hpp"

namespace troupe::server {
namespace {

constexpr int checks_until_unavailable = std::chrono::seconds(2) / Peers::check_period;
constexpr int checks_until_unreachable = std::chrono::seconds(6) / Peers::check_period;

Task<> ask_after(PeerPtr peer) {
  HttpRequest request{.method = "GET"};
  request.path.emplace_back("healthz");
  const Delivery delivery = co_await peer->client->send(request);
  if (delivery.outcome == Delivery::Outcome::Answered && delivery.response.status != misdirected_status)
    peer->silent_checks = 0;
}

}  // namespace

bool Peer::is_unreachable() const { return silent_checks >= checks_until_unreachable; }

void Peers::update(const std::vector<Node>& nodes, std::string_view flags) {
  std::map<NodeNumber, PeerPtr> before = std::exchange(peers_, {});
  for (const Node& node : nodes) {
    auto known = before.extract(node.number);
    const PeerPtr peer = known ? known.mapped() : std::make_shared<Peer>();
    if (!known) peer->client = HttpClient::make(loop_, node.address, node.number);
    if (!known && node.flags != flags) {
      log(Level::Warning, "flags_differ",
          {{"address", node.address},
           {"there", node.flags},
           {"here", flags},
           {"message", "a world follows the flags of whichever server has it; give every server the same"}});
    }
    if (node.leaving) peer->client->keep_no_connections();
    peer->node = node;
    peers_.emplace(node.number, peer);
  }
  for (const auto& [number, peer] : before) gone_.push_back(peer);
}

void Peers::check(bool joined) {
  for (const PeerPtr& peer : std::exchange(gone_, {})) peer->client->close_connections();
  for (const auto& [number, peer] : peers_) {
    if (++peer->silent_checks == checks_until_unreachable && joined && !peer->node.leaving) {
      log(Level::Warning, "node_unreachable",
          {{"node", number},
           {"address", peer->node.address},
           {"message", "if that server is running, check the network and its --host or --advertise"}});
    }
    // Not at every check, so that an answer has some time to come.
    if (peer->is_unreachable() && peer->silent_checks % checks_until_unavailable == 0)
      peer->client->close_connections();
    loop_.spawn(ask_after(peer));
  }
}

void Peers::close() {
  update({}, "");
  check(false);
}

PeerPtr Peers::find(NodeNumber number) const {
  const auto found = peers_.find(number);
  return found != peers_.end() ? found->second : nullptr;
}

std::vector<PeerPtr> Peers::available() const {
  std::vector<PeerPtr> found;
  for (const auto& [number, peer] : peers_) {
    if (!peer->node.leaving && peer->silent_checks < checks_until_unavailable) found.push_back(peer);
  }
  std::ranges::stable_sort(found, {}, [](const PeerPtr& peer) { return peer->node.load; });
  return found;
}

}  // namespace troupe::server
