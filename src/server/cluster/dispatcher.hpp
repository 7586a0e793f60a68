#pragma once

#include <functional>
#include <string>
#include <unordered_map>

#include "cluster/leases.hpp"

namespace troupe::server {

/// A request that only the node which has a world can answer.
struct WorldRequest {
  std::string world;
  const HttpRequest& request;
  bool may_make_world = false;  ///< No other request has a lease taken for a world that does not exist.
  bool repeatable = false;      ///< Taking it twice does what taking it once does.
  /// Answers it on this node. The lease is null if the world does not exist.
  std::function<Task<HttpResponse>(LeasePtr)> answer;
};

/// Has each request answered by the node that has its world, and gives the world a node if it has none.
class Dispatcher {
public:
  Dispatcher(Loop& loop, Leases& leases, Peers& peers) : loop_(loop), leases_(leases), peers_(peers) {}

  /// It waits out a handover or a node's death. It sends a request again only if that is repeatable, or is known not
  /// to have been taken.
  Task<HttpResponse> send(const WorldRequest& sent);

  std::uint64_t forwarded = 0;

private:
  /// At most one is set. With none, the world is between nodes.
  struct Place {
    Leases::Claim here;
    PeerPtr peer;
    bool no_world = false;
  };

  Task<Delivery> attempt(const WorldRequest& sent);
  Task<Place> find_place(const WorldRequest& sent);
  Task<Delivery> answer_here(const WorldRequest& sent, LeasePtr lease);
  Place remember(const std::string& world, PeerPtr peer);

  Loop& loop_;
  Leases& leases_;
  Peers& peers_;
  std::unordered_map<std::string, NodeNumber> owners_;  // As last known. One that is out of date says so.
};

}  // namespace troupe::server
