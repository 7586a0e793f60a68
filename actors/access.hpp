#pragma once

// The way between the host's handles and what they stand for.

#include <cstddef>
#include <memory>
#include <utility>

#include <troupe/runtime.hpp>

namespace troupe::actors {

class Actor;
class Subscribers;

struct RuntimeAccess {
  static Flow flow(std::shared_ptr<FlowActor> actor) { return Flow(std::move(actor)); }
  static World world(std::shared_ptr<WorldCore> core) { return World(std::move(core)); }
  static Runtime runtime(std::shared_ptr<RuntimeCore> core) { return Runtime(std::move(core)); }

  static const std::shared_ptr<FlowActor>& actor(const Flow& flow) { return flow.actor_; }
  static std::uint64_t label(const Flow& flow) { return flow.label_; }
  static const std::shared_ptr<WorldCore>& core(const World& world) { return world.core_; }

  template <class T>
  static Future<T> with_resources(const World& world, const detail::ErasedKind& kind, auto function) {
    return world.with_resources<T>(kind.name, kind.kind_type, std::move(function));
  }
};

// What the answers to CAF's messages need, beyond the public API. Any thread may call these, after a world's end too.
Actor& actor_of(const Flow& flow);
Actor& actor_of(const World& world);
/// `kind` is its place in `World::kinds`.
Actor& registry_of(const World& world, std::size_t kind);
Subscribers& subscribers_of(const World& world);
HostContext host_context_of(const World& world);

}  // namespace troupe::actors
