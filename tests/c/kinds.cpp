#include <atomic>

#include "game.hpp"

namespace c_api {
namespace {

/// A resource of the kinds "Npc" and "Item".
struct Thing {
  std::string name;
  Value owner = {};
};

Thing& thing(void* resource) { return *static_cast<Thing*>(resource); }

constexpr std::string_view smithy = R"(
EXTERNAL hire(name)
EXTERNAL name_of(npc)
EXTERNAL forge(smith)
EXTERNAL keep(npc, item)
EXTERNAL sack(npc)
EXTERNAL sneak()
VAR smith = 0
VAR sword = 0
~ smith = hire("Maud")
~ sword = forge(smith)
~ keep(smith, sword)
-> talk
== talk
{name_of(smith)} is here.
+ [Sack her]
  ~ sack(smith)
  -> talk
+ [Forget them]
  ~ smith = 0
  ~ sword = 0
  -> END
== sneaky
{sneak()} -> END
)";

class Smithy {
public:
  explicit Smithy(Side side) : game(smithy, side) {
    for (const char* name : {"Npc", "Item"}) {
      const troupe_kind kind{.size = sizeof kind,
                             .name = name,
                             .user = this,
                             .destroy = destroy,
                             .save_key = save_key,
                             .resolve = resolve,
                             .handles = handles};
      must(troupe_builder_kind(game.builder, &kind));
    }
    const Value nobody = json(R"("Nobody")");
    game.bind({.name = "hire", .type = TROUPE_ACTION, .function = hire, .user = this, .kinds = "Npc"});
    game.bind({.name = "sneak", .type = TROUPE_QUERY, .function = hire, .user = this, .kinds = "Npc"});
    game.bind({.name = "name_of", .type = TROUPE_QUERY, .function = name_of, .parameters = "Npc", .if_dead = nobody});
    game.bind({.name = "forge",
               .type = TROUPE_ACTION,
               .function = forge,
               .user = this,
               .parameters = "Npc",
               .kinds = "Item"});
    game.bind({.name = "keep", .type = TROUPE_ACTION, .function = keep, .parameters = "Npc, handle"});
    game.bind({.name = "sack", .type = TROUPE_ACTION, .function = sack, .parameters = "Npc"});
  }

  int live_after_collection() {
    must(troupe_world_collect(game.world, TROUPE_WAIT));
    return live;
  }

  Thing* make(std::string name) {
    ++live;
    return new Thing{std::move(name)};
  }

  std::atomic<int> live = 0;
  bool refuses = false;
  Game game;

private:
  static Smithy& self(void* user) { return *static_cast<Smithy*>(user); }

  static void destroy(void* user, void* resource) {
    --self(user).live;
    delete &thing(resource);
  }

  static troupe_code save_key(void* user, void* resource, std::int64_t /*now*/, troupe_value* key) {
    if (self(user).refuses) return troupe_fail("not today");
    const Value name;
    troupe_value_set_string(name, thing(resource).name.c_str(), TROUPE_TO_NUL);
    troupe_value_set_array(key);
    troupe_value_append(key, name);
    return troupe_value_append(key, thing(resource).owner);
  }

  static troupe_code resolve(void* user, const troupe_value* key, std::int64_t /*now*/, void** resource) {
    *resource = self(user).make(troupe_value_string(troupe_value_item(key, 0), nullptr));
    if (self(user).refuses) return troupe_fail("not today");
    return troupe_value_set(thing(*resource).owner, troupe_value_item(key, 1));
  }

  static troupe_code handles(void* /*user*/, void* resource, troupe_visitor* visitor) {
    return troupe_visit(visitor, thing(resource).owner);
  }

  static troupe_code hire(void* user, troupe_call* call, troupe_value* result) {
    return troupe_registry_mint(troupe_call_registry(call, "Npc"), self(user).make("Maud"), result);
  }

  static troupe_code name_of(void* /*user*/, troupe_call* call, troupe_value* result) {
    return troupe_value_set_string(result, thing(troupe_call_resource(call, 0)).name.c_str(), TROUPE_TO_NUL);
  }

  static troupe_code forge(void* user, troupe_call* call, troupe_value* result) {
    Thing* sword = self(user).make("a sword by " + thing(troupe_call_resource(call, 0)).name);
    troupe_value_set(sword->owner, troupe_call_argument(call, 0));
    return troupe_registry_mint(troupe_call_registry(call, "Item"), sword, result);
  }

  static troupe_code keep(void* /*user*/, troupe_call* call, troupe_value* /*result*/) {
    return troupe_value_set(thing(troupe_call_resource(call, 0)).owner, troupe_call_argument(call, 1));
  }

  static troupe_code sack(void* /*user*/, troupe_call* call, troupe_value* /*result*/) {
    return troupe_registry_remove(troupe_call_registry(call, "Npc"), troupe_call_argument(call, 0));
  }
};

}  // namespace

TEST_CASE("resources live while they are reached, and a cycle of two kinds is collected") {
  Smithy smithy(each_side());
  Game& game = smithy.game;
  game.start();
  CHECK(game.advance() == "Maud is here.\n");
  SECTION("after a load too") { must(game.load(game.save())); }
  SECTION("as they were minted") {}
  CHECK(smithy.live_after_collection() == 2);

  Value sword;
  must(troupe_variable_get(game.world, game.flow, "sword", sword, TROUPE_WAIT));
  must(troupe_flow_last_turn(game.world, game.flow, game.turn, TROUPE_WAIT));
  game.choose(1);
  CHECK(smithy.live_after_collection() == 2);
  sword.reset();
  CHECK(smithy.live_after_collection() == 0);
}

TEST_CASE("a dead handle gives the binding's declared value, and an event") {
  std::string dead;
  Smithy smithy(each_side());
  const auto hear = [](void* user, const troupe_event* event) {
    if (event->type == TROUPE_EVENT_DEAD_HANDLE) *static_cast<std::string*>(user) = json_of(event->value);
  };
  must(troupe_builder_on_event(smithy.game.builder, hear, &dead, nullptr));
  smithy.game.start();
  smithy.game.advance();
  CHECK(smithy.game.choose(0) == "Nobody is here.\n");
  CHECK(dead == smithy.game.get("smith"));
  CHECK(smithy.live == 1);
  smithy.game.world.reset();
  CHECK(smithy.live == 0);
}

TEST_CASE("a save rebuilds resources in another world, or reports those that it cannot") {
  const Side side = each_side();
  Smithy first(side);
  first.game.start();
  first.game.advance();
  const std::string saved = first.game.save();
  const Value said;

  Smithy second(side);
  second.game.start();
  must(second.game.load(saved));
  CHECK(second.game.jump("talk") == "Maud is here.\n");

  Smithy third(side);
  third.refuses = true;
  third.game.start();
  must(third.game.load(saved));
  must(troupe_report_json(third.game.report, said));
  CHECK_THAT(json_of(said), Contains("not today"));
  must(troupe_report_losses(third.game.report, said));
  CHECK_THAT(json_of(said), Contains("could not resolve it (resolve failed: not today)"));
  CHECK(third.live == 0);

  first.refuses = true;
  const Save save;
  must(troupe_world_save(first.game.world, save, TROUPE_WAIT));
  must(troupe_save_failures(save, said));
  CHECK_THAT(json_of(said), Contains("handle Npc#") && Contains("not today"));

  Game bare("VAR smith = 0", side);
  bare.start();
  const troupe_load_options strict{.size = sizeof strict, .strict_kinds = 1};
  CHECK(bare.load(saved, &strict) == TROUPE_UNKNOWN_NAME);
}

TEST_CASE("the host uses a registry from outside a binding") {
  Smithy smithy(each_side());
  Game& game = smithy.game;
  game.start();
  const auto mint = [](void* user, troupe_registry* npcs, troupe_value* result) {
    return troupe_registry_mint(npcs, static_cast<Smithy*>(user)->make("Wat"), result);
  };
  const auto describe = [](void* /*user*/, troupe_registry* npcs, troupe_value* result) {
    const auto is_wat = [](void*, void* resource) -> int { return thing(resource).name == "Wat"; };
    troupe_registry_find(npcs, is_wat, nullptr, result);
    const std::string text =
        thing(troupe_registry_get(npcs, result)).name + std::to_string(troupe_registry_count(npcs));
    return troupe_value_set_string(result, text.c_str(), TROUPE_TO_NUL);
  };
  const Value value;
  must(troupe_world_with_registry(game.world, "Npc", mint, &smithy, value, TROUPE_WAIT));
  must(troupe_variable_set(game.world, TROUPE_NO_FLOW, "smith", value, TROUPE_WAIT));
  CHECK(game.jump("talk") == "Wat is here.\n");
  must(troupe_world_with_registry(game.world, "Npc", describe, nullptr, value, TROUPE_WAIT));
  CHECK(json_of(value) == R"("Wat1")");
  CHECK(troupe_world_with_registry(game.world, "Elf", mint, &smithy, value, TROUPE_WAIT) == TROUPE_UNKNOWN_NAME);

  CHECK_THAT(game.jump("sneaky"), Contains("a query may not mint"));
  CHECK(smithy.live == 1);
}

TEST_CASE("a wrong kind is refused") {
  Smithy smithy(Side::Direct);
  troupe_kind kind{.size = sizeof kind, .name = "Npc"};
  CHECK(troupe_builder_kind(smithy.game.builder, &kind) == TROUPE_BAD_BINDING);
  kind.save_key = [](auto...) { return troupe_code{TROUPE_OK}; };
  CHECK_THAT(outcome(troupe_builder_kind(smithy.game.builder, &kind)), Contains("give it a resolve"));
  const troupe_binding cue{.size = sizeof cue, .name = "wave", .type = TROUPE_CUE, .parameters = "Npc"};
  CHECK_THAT(outcome(troupe_builder_bind(smithy.game.builder, &cue)), Contains("a query or an action"));
}

}  // namespace c_api
