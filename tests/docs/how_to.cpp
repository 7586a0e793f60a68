// The manual's how-tos, and what each must give.

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <troupe/testing/catch.hpp>
#include <troupe/troupe.hpp>

namespace how_to {

using troupe::testing::for_each_seed;
using troupe::testing::offers_exactly;
using troupe::testing::pick;
using troupe::testing::says;
using troupe::testing::TestRuntime;

using Entity = std::uint64_t;

/// Stands for a game's entity component system.
struct Ecs {
  Entity create(std::string name = {}) {
    names[++last] = std::move(name);
    return last;
  }

  Entity last = 0;
  std::map<Entity, std::string> names = {};
};

/// Removes its entity when it is destroyed.
class OwnedEntity {
public:
  OwnedEntity(Ecs& ecs, Entity entity) : entity(entity), ecs_(&ecs) {}
  OwnedEntity(OwnedEntity&& other) noexcept : entity(other.entity), ecs_(std::exchange(other.ecs_, nullptr)) {}
  ~OwnedEntity() {
    if (ecs_ != nullptr) ecs_->names.erase(entity);
  }

  Entity entity;

private:
  Ecs* ecs_;
};

struct Npc {
  static constexpr std::string_view KIND = "Npc";
  using Resource = OwnedEntity;
  using SaveKey = std::pair<Entity, std::string>;

  static std::optional<SaveKey> save_key(const troupe::HostContext& context, const Resource& npc) {
    return SaveKey{npc.entity, context.host<Ecs>().names.at(npc.entity)};
  }
  static std::optional<Resource> resolve(troupe::LoadContext& context, const SaveKey& key) {
    const Entity entity = context.host<Ecs>().create(key.second);
    context.remap().insert(key.first, entity);
    return OwnedEntity(context.host<Ecs>(), entity);
  }
};

struct Curse {
  static constexpr std::string_view KIND = "Curse";
  struct Resource {
    Entity victim;
  };
  using SaveKey = Entity;

  static std::optional<SaveKey> save_key(const troupe::HostContext& /*context*/, const Resource& curse) {
    return curse.victim;
  }
  static std::optional<Resource> resolve(troupe::LoadContext& context, const SaveKey& saved) {
    const std::optional<Entity> victim = context.remap().find(saved);
    return victim ? std::optional(Resource{*victim}) : std::nullopt;
  }
};

troupe::World cursed_world(TestRuntime& runtime, troupe::FrameLoop& loop, Ecs& ecs) {
  auto builder = runtime.world(troupe::Story::from_source("VAR maud = 0\nVAR curse = 0\n-> END\n"));
  builder.context(ecs).kind(Npc{}, pinned_to(loop)).kind(Curse{}, pinned_to(loop));
  return builder.start();
}

TEST_CASE("how to follow entity ids through a load") {
  troupe::FrameLoop loop;
  Ecs before;
  Ecs after{.last = 100};
  TestRuntime runtime;
  const troupe::World old_world = cursed_world(runtime, loop, before);
  const Entity maud = before.create("Maud");
  old_world.set("maud", old_world.registry<Npc>().mint({before, maud}).get()).get();
  old_world.set("curse", old_world.registry<Curse>().mint({maud}).get()).get();

  const troupe::World world = cursed_world(runtime, loop, after);
  CHECK(world.load(old_world.save().get().json).get().losses().empty());
  const auto curse = world.registry<Curse>().get(world.get("curse").get().as<troupe::Handle>()).get();
  CHECK(curse.value().victim == 101);
  CHECK(after.names.at(101) == "Maud");

  world.load(world.save().get().json).get();
  CHECK(after.names == std::map<Entity, std::string>{{102, "Maud"}});
}

struct Scene {
  static constexpr std::string_view KIND = "Scene";
  using Resource = Ecs*;
  using SaveKey = std::pair<Entity, std::map<Entity, std::string>>;

  static std::optional<SaveKey> save_key(const troupe::HostContext& /*context*/, const Resource& ecs) {
    return SaveKey{ecs->last, ecs->names};
  }
  static std::optional<Resource> resolve(troupe::LoadContext& context, const SaveKey& key) {
    context.host<Ecs>() = {key.first, key.second};
    return &context.host<Ecs>();
  }
};

troupe::World world_with_scene(TestRuntime& runtime, troupe::FrameLoop& loop, Ecs& ecs) {
  auto builder = runtime.world(troupe::Story::from_source(R"(
EXTERNAL create(name)
VAR scene = 0
VAR wolves = 0
- (howl)
~ wolves++
~ create("wolf")
+ [Again] -> howl
)"));
  builder.context(ecs).kind(Scene{}, pinned_to(loop));
  builder.action("create",
                 [&](troupe::Registry<Scene>& /*in_order*/, std::string name) { ecs.create(std::move(name)); });
  const troupe::World world = builder.start();
  world.set("scene", world.registry<Scene>().mint(&ecs).get()).get();
  return world;
}

TEST_CASE("how to save an ECS at the same moment as the story") {
  for_each_seed(30, [](std::uint64_t seed) {
    troupe::FrameLoop loop;
    Ecs running;
    Ecs loaded;
    TestRuntime runtime(seed);
    const troupe::World world = world_with_scene(runtime, loop, running);
    for (int flow = 0; flow != 3; ++flow) world.spawn().advance();
    troupe::Future<troupe::Save> save = world.save();
    for (int flow = 0; flow != 3; ++flow) world.spawn().advance();

    const troupe::World later = world_with_scene(runtime, loop, loaded);
    CHECK(later.load(save.get().json).get().losses().empty());
    runtime.settle();
    CHECK(later.get("wolves").get() == 3);
    CHECK(loaded.names.size() == 3);
    CHECK(running.names.size() == 6);
  });
}

troupe::Story harbour_story(bool owns_isles) {
  const std::map<std::filesystem::path, std::string> files{
      {"isles.ink", "VAR pearls = 0\n=== isles_offer ===\n+ [Dive]\n  ~ pearls++\n  -> harbour\n"},
      {"no_isles.ink", "=== isles_offer ===\n-> DONE\n"}};
  const std::string source = "INCLUDE isles.ink\n-> harbour\n=== harbour ===\n<- isles_offer\n+ [Wait] -> harbour\n";

  troupe::CompileOptions options;
  options.resolver = [&](const std::filesystem::path& path) -> std::optional<std::string> {
    return files.at(path == "isles.ink" && !owns_isles ? "no_isles.ink" : path);
  };
  return troupe::Story::from_source(source, "main.ink", options);
}

TEST_CASE("how to add and remove DLC") {
  TestRuntime runtime;
  const troupe::World world = runtime.world(harbour_story(true)).start();
  const troupe::Flow player = world.spawn();
  player.choose(pick(player.advance().get(), "Dive")).get();

  CHECK_FALSE(world.reload(harbour_story(false)).get().report.carried.empty());
  CHECK_THAT(player.choose(pick(player.last_turn().get(), "Wait")).get(), offers_exactly({"Wait"}));
  world.load(world.save().get().json).get();

  CHECK_FALSE(world.reload(harbour_story(true)).get().report.restored.empty());
  CHECK_THAT(player.last_turn().get(), offers_exactly({"Dive", "Wait"}));
  CHECK(world.get("pearls").get() == 1);
}

TEST_CASE("how to undo a pick") {
  TestRuntime runtime;
  const troupe::World world =
      runtime.world(troupe::Story::from_source("VAR pies = 1\nHungry?\n* [Eat]\n  ~ pies--\n  Gone.\n- -> END\n"))
          .start();
  const troupe::Flow player = world.spawn();

  std::vector<std::string> history;
  const auto choose = [&](const troupe::Choice& choice) {
    history.push_back(world.save().get().json);
    return player.choose(choice).get();
  };
  const auto undo = [&] {
    world.load(history.back()).get();
    history.pop_back();
    return player.last_turn().get();
  };

  CHECK_THAT(choose(player.advance().get().choices.at(0)), says("Gone."));
  const troupe::Turn again = undo();
  CHECK_THAT(again, says("Hungry?") && offers_exactly({"Eat"}));
  CHECK(world.get("pies").get() == 1);
  CHECK_THAT(choose(again.choices.at(0)), says("Gone."));
}

TEST_CASE("how to try a patch on saves") {
  auto world = troupe::direct(troupe::Story::from_source("VAR gold = 0\n~ gold = 5\n+ [On] -> END\n")).start();
  troupe::DirectFlow flow = world.spawn();
  flow.advance();
  const std::string source = "VAR coins = 0\n~ coins = 5\n+ [On] -> END\n";
  const std::vector<std::string> saves{world.save().json};
  CHECK_FALSE(troupe::preview_load(troupe::Story::from_source(source), saves[0]).losses().empty());

  const troupe::Story patched = troupe::Story::from_source("#@was(gold)\n" + source);
  for (const std::string& save : saves) CHECK(troupe::preview_load(patched, save).losses().empty());
}

}  // namespace how_to
