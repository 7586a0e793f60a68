// Handles inside resources, across saves and loads.

#include <map>

#include <boost/json/serialize.hpp>

#include "support.hpp"

namespace saves::inner {

using Handles = std::vector<Handle>;

struct Thing {
  std::string name;
  std::optional<Handle> other = {};
  std::optional<Handle> self = {};
};

/// It shows its handles, and its key holds them as handles.
template <int number>
struct Shown {
  static constexpr std::string_view KIND = number == 0 ? "Npc" : "Item";
  using Resource = Thing;
  using SaveKey = std::pair<std::string, std::optional<Handle>>;

  static void handles(const Thing& thing, HandleVisitor& visit) { visit(thing.other); }
  static std::optional<SaveKey> save_key(const HostContext& /*context*/, const Thing& thing) {
    return SaveKey{thing.name, thing.other};
  }
  static std::optional<Thing> resolve(LoadContext& context, const SaveKey& key) {
    if (key.first == "vanished") return std::nullopt;
    return Thing{key.first, key.second, context.token()};
  }
};
using Npc = Shown<0>;
using Item = Shown<1>;

/// It says nothing of its owner, and spells the token in its own way.
struct Silent {
  static constexpr std::string_view KIND = "Silent";
  using Resource = Thing;
  using SaveKey = std::string;

  static std::optional<SaveKey> save_key(const HostContext& /*context*/, const Thing& thing) {
    return "npc-" + std::to_string(thing.other.value().id());
  }
  static std::optional<Thing> resolve(LoadContext& /*context*/, const SaveKey& key) {
    return Thing{"silent", Handle("Npc", std::stoull(key.substr(4)))};
  }
};

const Story& room() {
  static const Story story = story_of("VAR shelf = 0\n#@local\nVAR hand = 0\n* [Go] -> END");
  return story;
}

auto furnished(auto builder) { return builder.kind(Item{}).kind(Silent{}).kind(Npc{}); }

template <class K>
Handle make(const World& world, Thing thing) {
  return world.registry<K>().mint(std::move(thing)).get();
}

template <class K>
Thing look(const World& world, const Handle& handle) {
  return world.registry<K>().get(handle).get().value();
}

Handle named(const Handle& handle) { return {handle.kind(), handle.id()}; }

std::uint64_t alive(const HandleRetentionMetrics& metrics) {
  std::uint64_t sum = 0;
  for (const auto& [kind, retention] : metrics) sum += retention.live;
  return sum;
}

/// A ring in which each holds one of the other kind. Only the handle that it gives is a root.
Handle ring(const World& world, int pairs) {
  const Handle last = make<Npc>(world, {"last"});
  Handle first = make<Item>(world, {"item", last});
  while (--pairs > 0) first = make<Item>(world, {"item", make<Npc>(world, {"npc", first})});
  world.registry<Npc>().with([&](Registry<Npc>& npcs) { npcs.get(last)->other = first; }).get();
  return first;
}

TEST_CASE("a save follows a ring across kinds, and the load brings back a ring that can still be collected") {
  testing::TestRuntime runtime;
  const World before = furnished(runtime.world(room())).start();
  const Handle first = named(ring(before, 50));
  const Flow flow = before.spawn({.locals = {{"hand", first}}});
  ring(before, 2);
  const bool whole = GENERATE(true, false);
  const Save save = (whole ? before.save() : flow.save_flow_state()).get();
  CHECK(save.tokens.size() == 100);
  CHECK(preview_load(room(), save.json).rehydration.rebound.size() == 100);

  const World after = furnished(runtime.world(room())).start();
  const LoadResult loaded = whole ? after.load(save.json).get() : after.spawn_saved(save.json, "").get().loaded;
  CHECK(loaded.losses().empty());
  CHECK(loaded.rehydration.rebound.size() == 100);
  CHECK(alive(after.collect().get()) == 100);
  CHECK(look<Item>(after, first).self == first);
  CHECK(look<Npc>(after, look<Item>(after, first).other.value()).name == "npc");
  CHECK((whole ? after.save() : after.flows()[0].save_flow_state()).get().json == save.json);
  after.flows()[0].set("hand", 0).get();
  CHECK(alive(after.collect().get()) == 0);

  DirectWorld alone = furnished(direct(room())).start();
  std::vector<DirectFlow> flows;
  if (whole) flows = alone.load(save.json).flows;
  if (!whole) flows.emplace_back(alone.spawn()).load_flow_state(save.json);
  CHECK(alive(alone.collect()) == 100);
  CHECK((whole ? alone.save() : flows[0].save_flow_state()).json == save.json);
  flows[0].set("hand", 0);
  CHECK(alive(alone.collect()) == 0);
}

TEST_CASE("a kind that says nothing of its owner still loads with a live one") {
  testing::TestRuntime runtime;
  const World before = furnished(runtime.world(room())).start();
  const Handle owner = named(make<Npc>(before, {"Maud"}));
  const Handle item = named(make<Silent>(before, {"", before.restore({owner}).get()}));
  before.set("shelf", item).get();
  const std::string save = before.save().get().json;

  const World after = furnished(runtime.world(room())).start();
  CHECK(after.load(save).get().rehydration.rebound == Handles{item, owner});
  CHECK(alive(after.collect().get()) == 2);
  CHECK(look<Npc>(after, look<Silent>(after, item).other.value()).name == "Maud");

  SECTION("and an old save, which left the owner out, says so") {
    boost::json::value old = parse_json(save);
    boost::json::value& key = old.at("handles").at("Silent").at(0).at("key");
    key = boost::json::value(key.at("$key"));
    const LoadResult loaded = furnished(runtime.world(room())).start().load(serialize(old)).get();
    CHECK(loaded.rehydration.unsaved == Handles{owner});
    CHECK_THAT(loaded.losses().at(0), Catch::Contains("its own recipe is missing"));
  }
}

TEST_CASE("an owner that cannot be rebuilt is a loss, and one that was dead already is none") {
  testing::TestRuntime runtime;
  const World world = furnished(runtime.world(room())).start();
  const Handle owner = make<Npc>(world, {"vanished"});
  world.set("shelf", make<Item>(world, {"ring", owner})).get();
  const std::string with_owner = world.save().get().json;
  world.registry<Npc>().remove(owner).get();
  const std::string without = world.save().get().json;

  const LoadResult lost = world.load(with_owner).get();
  CHECK(lost.rehydration.dead_by_resolve == Handles{owner});
  CHECK(lost.losses().size() == 1);
  const LoadResult known = world.load(without).get();
  CHECK(known.rehydration.dead_ephemeral == Handles{owner});
  CHECK(known.losses().empty());
}

TEST_CASE("a recipe of a kind that the world lacks keeps what it holds, for later saves") {
  testing::TestRuntime runtime;
  const World full = furnished(runtime.world(room())).start();
  full.spawn({.locals = {{"hand", ring(full, 3)}}});
  const std::string save = full.save().get().json;

  const World lacking = runtime.world(room()).kind(Npc{}).start();
  CHECK(lacking.load(save).get().rehydration.dead_by_unregistered_kind.size() == 3);
  lacking.reload(room()).get();
  CHECK(alive(lacking.collect().get()) == 3);
  CHECK(lacking.save().get().json == save);
  CHECK(lacking.flows()[0].save_flow_state().get().json == full.flows()[0].save_flow_state().get().json);
  lacking.flows()[0].set("hand", 0).get();
  CHECK(alive(lacking.collect().get()) == 0);

  DirectWorld bare = direct(room()).start();
  const DirectLoad game = bare.load(save);
  CHECK(bare.save().json == save);
}

TEST_CASE("a host that stores recipes apart gets those that resources hold") {
  std::map<std::uint64_t, Recipe> stored;
  const auto store = [&](const JournalRecord& record) {
    for (const Recipe& recipe : record.recipes) stored.insert_or_assign(recipe.token.id(), recipe);
    for (const Handle& token : record.dropped) stored.erase(token.id());
  };
  testing::TestRuntime runtime;
  const World before = furnished(runtime.world(room())).journal(store).start();
  const Handle item = named(make<Silent>(before, {"", make<Npc>(before, {"Maud", ring(before, 2)})}));
  before.set("shelf", item).get();
  ring(before, 1);
  before.collect().get();
  const Save entry = before.save_entries().get().entries.at("globals/shelf");

  std::vector<Recipe> recipes = before.recipes(entry.tokens).get();
  REQUIRE(recipes.size() == 6);
  REQUIRE(stored.size() == 6);
  for (const Recipe& recipe : recipes) CHECK(stored.at(recipe.token.id()).key == recipe.key);
  CHECK(recipes[0].holds() == Handles{recipes[1].token});

  const World after = furnished(runtime.world(room())).start();
  CHECK(after.load_entries({entry.json}, {.recipes = recipes}).get().losses().empty());
  CHECK(alive(after.collect().get()) == 6);

  const World hasty = furnished(runtime.world(room())).start();
  const LoadResult loaded = hasty.load_entries({entry.json}, {.recipes = {recipes[0]}}).get();
  CHECK(loaded.rehydration.unsaved == Handles{recipes[1].token});
  CHECK(loaded.rehydration.dead_ephemeral.empty());
  for (const Recipe& recipe : recipes) CHECK(hasty.restore(recipe).get());
  CHECK(alive(hasty.collect().get()) == 6);
}

}  // namespace saves::inner
