#pragma once

// What the story can hold handles to, besides `troupe::Timer`. Each kind brings its own bindings.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <troupe/troupe.hpp>

#include "town.hpp"

namespace village {

/// A villager. The town owns them, so a load looks them up and builds nothing.
struct Npc {
  static constexpr std::string_view KIND = "Npc";

  struct Resource {
    Entity self;
    Entity best_friend = Entity::Nobody;
    std::optional<troupe::Handle> scarf = {};  ///< No story holds it, so it lives for as long as it is worn.
  };

  /// Whose resource it is, who their friend is, and what they wear.
  using SaveKey = std::tuple<Identity, Identity, std::optional<troupe::Handle>>;

  static void handles(const Resource& npc, troupe::HandleVisitor& visit) { visit(npc.scarf); }
  static std::optional<SaveKey> save_key(const troupe::HostContext& context, const Resource& npc);
  static std::optional<Resource> resolve(troupe::LoadContext& context, const SaveKey& key);
  static void install(troupe::WorldBuilder<troupe::World>& builder);
};

/// A weaver's gift. It holds its weaver, so two who wear each other's make a cycle.
struct Scarf {
  static constexpr std::string_view KIND = "Scarf";

  struct Resource {
    std::string colour;
    troupe::Handle weaver;
  };

  using SaveKey = std::pair<std::string, troupe::Handle>;

  static void handles(const Resource& scarf, troupe::HandleVisitor& visit) { visit(scarf.weaver); }
  static std::optional<SaveKey> save_key(const troupe::HostContext& /*context*/, const Resource& scarf) {
    return SaveKey{scarf.colour, scarf.weaver};
  }
  static std::optional<Resource> resolve(troupe::LoadContext& /*context*/, const SaveKey& key) {
    return Resource{key.first, key.second};
  }
  static void install(troupe::WorldBuilder<troupe::World>& builder);
};

/// A sound that plays for as long as its resource lives. It is ephemeral: a load brings back silence.
struct Sound {
  static constexpr std::string_view KIND = "Sound";

  using Resource = std::shared_ptr<const std::string>;
  using SaveKey = std::string;
  /// Stands in for an audio device, which belongs to one thread.
  using Speaker = std::vector<Resource::weak_type>;

  static std::optional<SaveKey> save_key(const troupe::HostContext& /*context*/, const Resource& /*sound*/) {
    return std::nullopt;
  }
  static std::optional<Resource> resolve(troupe::LoadContext& /*context*/, const SaveKey& /*key*/) {
    return std::nullopt;
  }
  void install(troupe::WorldBuilder<troupe::World>& builder) const;

  Speaker& speaker;
};

}  // namespace village
