#include "actors/access.hpp"

#include "actors/flow_actor.hpp"
#include "actors/registry_actor.hpp"
#include "actors/world_actor.hpp"

namespace troupe::actors {

Actor& actor_of(const Flow& flow) { return *RuntimeAccess::actor(flow); }
Actor& actor_of(const World& world) { return *RuntimeAccess::core(world)->addresses.world(); }
Actor& registry_of(const World& world, std::size_t kind) {
  return *RuntimeAccess::core(world)->addresses.registry(kind);
}
Subscribers& subscribers_of(const World& world) { return RuntimeAccess::core(world)->subscribers; }

HostContext host_context_of(const World& world) { return RuntimeAccess::core(world)->context(); }

}  // namespace troupe::actors
