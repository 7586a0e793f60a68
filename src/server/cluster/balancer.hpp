#pragma once

#include "worlds/world_cache.hpp"

namespace troupe::server {

/// Decides which leases this node gives up.
class Balancer {
public:
  Balancer(Context& context, WorldCache& worlds) : context_(context), worlds_(worlds) {}

  /// Releases those whose worlds are idle, and finds out whether any that only streams use has been taken.
  Task<> tidy();
  /// Hands some worlds to the least loaded node, if this one has more than its share.
  Task<> share_load();
  /// Has the other nodes take all of its worlds, and ends once they know not to send it more. With no other node to
  /// take them, it keeps them.
  Task<> hand_over_all();

private:
  Task<> hand_over(LeasePtr lease, PeerPtr to);

  Context& context_;
  WorldCache& worlds_;
};

}  // namespace troupe::server
