#include "kinds.hpp"

namespace village {

std::optional<Npc::SaveKey> Npc::save_key(const troupe::HostContext& context, const Resource& npc) {
  const auto identity_of = [&](Entity entity) {
    const Villager* villager = context.host<Town>().find(entity);
    return villager != nullptr ? villager->identity : 0;
  };
  return SaveKey{identity_of(npc.self), identity_of(npc.best_friend), npc.scarf};
}

std::optional<Npc::Resource> Npc::resolve(troupe::LoadContext& context, const SaveKey& key) {
  // Two friends refer to each other, and either may be resolved first. The remap gives both the same answer.
  const auto entity_of = [&](Identity identity) {
    return Entity{context.remap().find_or_insert(identity, [&] {
      const Villager* villager = context.host<Town>().find(identity);
      return static_cast<std::uint64_t>(villager != nullptr ? villager->entity : Entity::Nobody);
    })};
  };
  const auto& [self, best_friend, scarf] = key;
  const Resource npc{entity_of(self), entity_of(best_friend), scarf};
  return npc.self != Entity::Nobody ? std::optional(npc) : std::nullopt;
}

// The game removes a villager's resource before their entity, so `self` is always in the town.
void Npc::install(troupe::WorldBuilder<troupe::World>& builder) {
  const auto name_of = [](troupe::Call& call, const Resource& npc) { return call.host<Town>().find(npc.self)->name(); };
  const auto befriend = [](Resource& npc, const Resource& other) { npc.best_friend = other.self; };
  const auto head_for_friend = [](troupe::Call& call, const Resource& npc) {
    auto& town = call.host<Town>();
    const Villager* best_friend = town.find(npc.best_friend);
    if (best_friend != nullptr) town.find(npc.self)->goal = best_friend->goal;
    return best_friend != nullptr;
  };
  builder.query("name_of", name_of, troupe::if_dead("old friend"))
      .action("befriend", befriend)
      .action("head_for_friend", head_for_friend, troupe::if_dead(false));
}

void Scarf::install(troupe::WorldBuilder<troupe::World>& builder) {
  const auto weave = [](troupe::Registry<Scarf>& scarves, std::string colour, troupe::Handle weaver) {
    return scarves.mint({std::move(colour), std::move(weaver)});
  };
  // Nothing else holds the scarf that this replaces, so the next collection drops it.
  const auto wear = [](Npc::Resource& npc, troupe::Handle scarf) { npc.scarf = std::move(scarf); };
  builder.action("weave_scarf", weave)
      .action("wear", wear)
      .query("scarf_of", [](const Npc::Resource& npc) { return npc.scarf; })
      .query("colour_of", [](const Resource& scarf) { return scarf.colour; })
      .query("weaver_of", [](const Resource& scarf) { return scarf.weaver; });
}

void Sound::install(troupe::WorldBuilder<troupe::World>& builder) const {
  const auto play = [&speaker = speaker](troupe::Registry<Sound>& sounds, const std::string& name) {
    std::erase_if(speaker, [](const auto& sound) { return sound.expired(); });
    const Resource sound = std::make_shared<std::string>(name);
    speaker.push_back(sound);
    return sounds.mint(sound);
  };
  const auto stop = [](troupe::Registry<Sound>& sounds, const troupe::Handle& sound) { sounds.remove(sound); };
  builder.action("play_sound", play).action("stop_sound", stop);
}

}  // namespace village
