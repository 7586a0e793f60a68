#pragma once

// What the game gives its story: a kind of resource, and the bindings.

#include <iostream>
#include <optional>
#include <string>
#include <string_view>

#include <troupe/troupe.hpp>

struct Sword {
  static constexpr std::string_view KIND = "Sword";

  struct Resource {
    int edge = 1;
  };

  using SaveKey = int;
  static std::optional<SaveKey> save_key(const troupe::HostContext& /*context*/, const Resource& sword) {
    return sword.edge;
  }
  static std::optional<Resource> resolve(troupe::LoadContext& /*context*/, const SaveKey& edge) {
    return Resource{edge};
  }
};

inline troupe::World start_game(troupe::Runtime& runtime, const troupe::Story& story) {
  auto builder = runtime.world(story);
  builder.cue("play_sound", [](const std::string& name) { std::cout << "(The " << name << " rings.)\n"; });
  builder.kind(Sword{});
  builder.action("forge_sword", [](troupe::Registry<Sword>& swords) { return swords.mint({}); });
  builder.action("sharpen", [](Sword::Resource& sword) { ++sword.edge; });
  builder.query("edge_of", [](const Sword::Resource& sword) { return sword.edge; }, troupe::if_dead(0));
  return builder.start();
}
