// The samples in docs/handles.md of handles inside resources.

#include <catch2/catch.hpp>

#include <troupe/troupe.hpp>

namespace manual::inner_handles {

struct Npc {
  static constexpr std::string_view KIND = "Npc";

  struct Resource {
    std::string name;
    int health = 10;
  };
  using SaveKey = std::pair<std::string, int>;

  static std::optional<SaveKey> save_key(const troupe::HostContext& /*context*/, const Resource& npc) {
    return SaveKey{npc.name, npc.health};
  }
  static std::optional<Resource> resolve(troupe::LoadContext& /*context*/, const SaveKey& key) {
    return Resource{key.first, key.second};
  }
};

struct Item {
  static constexpr std::string_view KIND = "Item";

  struct Resource {
    std::string name;
    std::optional<troupe::Handle> owner;
  };
  using SaveKey = std::pair<std::string, std::optional<troupe::Handle>>;

  static void handles(const Resource& item, troupe::HandleVisitor& visit) { visit(item.owner); }

  static std::optional<SaveKey> save_key(const troupe::HostContext& /*context*/, const Resource& item) {
    return SaveKey{item.name, item.owner};
  }
  static std::optional<Resource> resolve(troupe::LoadContext& /*context*/, const SaveKey& key) {
    return Resource{key.first, key.second};
  }
};

TEST_CASE("the manual's sword keeps its owner across a save") {
  auto builder = troupe::direct(troupe::Story::from_source(R"(
EXTERNAL forge(smith, owner)
VAR sword = 0
=== function order(smith, owner) ===
~ sword = forge(smith, owner)
)"));
  builder.kind(Item{}).kind(Npc{});
  builder.action("forge", [](troupe::Registry<Item>& items, Npc::Resource& smith, const troupe::Handle& owner) {
    --smith.health;
    return items.mint({"a sword by " + smith.name, owner});
  });
  troupe::DirectWorld world = builder.start();
  world.spawn().call("order", world.with_registry<Npc>([](troupe::Registry<Npc>& npcs) {
    return troupe::Array{npcs.mint({"Maud"}), npcs.mint({"Wat"})};
  }));

  troupe::DirectWorld later = builder.start();
  later.load(world.save().json);
  CHECK(later.collect().at("Npc").live == 1);
  const auto sword = later.get("sword").as<troupe::Handle>();
  const Item::Resource item =
      later.with_registry<Item>([&](troupe::Registry<Item>& items) { return *items.get(sword); });
  CHECK(item.name == "a sword by Maud");
  CHECK(later.with_registry<Npc>([&](troupe::Registry<Npc>& npcs) { return npcs.get(item.owner.value())->name; }) ==
        "Wat");
}

}  // namespace manual::inner_handles
