#include "actors/addresses.hpp"

#include "actors/collector_actor.hpp"
#include "actors/flow_actor.hpp"
#include "actors/registry_actor.hpp"
#include "actors/world_actor.hpp"
#include "actors/world_core.hpp"

namespace troupe::actors {

void Addresses::launch(const std::shared_ptr<WorldCore>& core, const Lease& lease) {
  const detail::Setup& setup = *core->admission.setup(lease);
  System& system = core->runtime->system;
  system.spawn(world_ = std::make_shared<WorldActor>(core, setup));
  if (core->roots) {
    system.spawn(collector_ = std::make_shared<CollectorActor>(core));
    static_cast<CollectorSink&>(*core->roots).connect(collector_);
  }
  for (std::size_t kind = 0; kind < core->plan->kinds.size(); ++kind) {
    system.spawn(registries_.emplace_back(
                     std::make_shared<RegistryActor>(core, static_cast<std::uint32_t>(kind), core->make_store(kind))),
                 core->plan->kind(kind).pinned);
  }
  for (const auto& pump : setup.binding_pumps)
    system.spawn(registries_.emplace_back(
                     std::make_shared<RegistryActor>(core, static_cast<std::uint32_t>(registries_.size()), nullptr)),
                 pump);
}

void Addresses::quit_all(const Quit& quit, const Lease& /*lease*/) {
  for (const FlowPtr& flow : detail::insist([&] { return flows.close(); })) send(*flow, quit);
  for (const auto& registry : registries_) send(*registry, quit);
  if (collector_) send(*collector_, quit);
  if (world_) send(*world_, quit);
}

}  // namespace troupe::actors
