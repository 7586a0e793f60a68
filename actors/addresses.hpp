#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "actors/cache_line.hpp"
#include "actors/flow_table.hpp"
#include "actors/gate.hpp"

namespace troupe::actors {

class CollectorActor;
class RegistryActor;
class WorldActor;
class WorldCore;

/// The last message to each of a world's actors. The world has stopped when every copy is destroyed.
struct Quit {
  std::shared_ptr<const void> stopped;
};

/// Where to send to one world's actors. Only its flows change once it is launched. Any thread may use it.
class Addresses {
public:
  /// Spawns the world actor, the collector and the registries. Each holds `core` until it quits.
  void launch(const std::shared_ptr<WorldCore>& core, const Lease& lease);
  void quit_all(const Quit& quit, const Lease& lease);

  [[nodiscard]] const std::shared_ptr<WorldActor>& world() const { return world_; }
  /// Numbered as in `Setup`.
  [[nodiscard]] const std::shared_ptr<RegistryActor>& registry(std::size_t index) const { return registries_[index]; }
  /// Null in a world without kinds.
  [[nodiscard]] CollectorActor* collector() const { return collector_.get(); }

private:
  std::shared_ptr<WorldActor> world_;
  std::vector<std::shared_ptr<RegistryActor>> registries_;
  std::shared_ptr<CollectorActor> collector_;

public:
  [[maybe_unused]] CacheLineGap before_flows{};
  FlowTable flows;  // Spawns write to it, so it is kept off the line that steps read.
};

}  // namespace troupe::actors
