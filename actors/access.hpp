#pragma once

// The way between the host's handles and what they stand for.

#include <memory>
#include <utility>

#include <troupe/runtime.hpp>

namespace troupe::actors {

struct RuntimeAccess {
  static Flow flow(std::shared_ptr<FlowActor> actor) { return Flow(std::move(actor)); }
  static World world(std::shared_ptr<WorldCore> core) { return World(std::move(core)); }
  static Runtime runtime(std::shared_ptr<RuntimeCore> core) { return Runtime(std::move(core)); }

  static const std::shared_ptr<FlowActor>& actor(const Flow& flow) { return flow.actor_; }
  static const std::shared_ptr<WorldCore>& core(const World& world) { return world.core_; }
};

}  // namespace troupe::actors
