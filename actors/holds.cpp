#include "actors/holds.hpp"

#include "actors/registry_actor.hpp"

namespace troupe::actors {

void Holds::add(RegistryActor& registry) {
  if (!contains(registry)) detail::insist([&] { held_.push_back(&registry); });
}

void Holds::release_each() {
  for (RegistryActor* registry : held_) send_now(*registry, RegistryActor::Release{});
  held_.clear();
}

}  // namespace troupe::actors
