// State that a story has no place for is carried along, and comes back with a story that has.

#include "support.hpp"

namespace saves {
namespace {

constexpr std::string_view base_game = R"(
LIST Bag = (rope), lamp
LIST Mood = (calm), glad
VAR way = -> inn
-> inn
=== inn
* [Take the lamp]
  ~ Bag += lamp
+ [Drop the rope]
  ~ Bag -= rope
+ [Cheer up]
  ~ Mood = glad
+ [Wait]
- -> inn
)";

constexpr std::string_view with_dlc = R"(
LIST Bag = (rope), lamp, pearl
LIST Mood = (calm), glad, seasick
VAR way = -> inn
VAR shells = 0
-> inn
=== inn
* [Take the lamp]
  ~ Bag += lamp
+ [Drop the rope]
  ~ Bag -= rope
+ [Cheer up]
  ~ Mood = glad
+ [Wait]
+ [Sail] -> island
- -> inn
=== island
~ temp tide = 3
The island lies low in the water.
* [Dive for the pearl]
  ~ Bag += pearl
  ~ Mood = seasick
  ~ shells += 7
  ~ way = -> island
  -> island
+ [Row home] The tide is {tide}. -> inn
)";

/// The save that a story makes of one that it has loaded, after some picks.
std::string passed_through(std::string_view source, std::string_view save, const Texts& picks = {},
                           const LoadOptions& options = {}) {
  Resumed game(source, save, options);
  for (const std::string& text : picks) take(game.flow, text);
  return game.flow.save_flow_state().json;
}

std::string after_the_island() { return saved_after(with_dlc, {"Sail", "Dive for the pearl", "Row home"}); }

}  // namespace

TEST_CASE("a run without a DLC reports what it cannot use, and loses none of it") {
  const Resumed base(base_game, after_the_island());
  const LoadReport& report = base.loaded.report;
  CHECK(report.unknown_variables == Texts{"shells"});
  CHECK(report.dropped_list_items == Texts{"Bag.pearl", "Mood.seasick"});
  CHECK(report.reset_variables == Texts{"way"});
  CHECK(report.dropped_counts == Texts{"island", "the choice 'Dive for the pearl' in 'island' (story.ink:20)"});

  // A second load has nothing new to tell.
  const Resumed again(base_game, passed_through(base_game, after_the_island(), {"Take the lamp", "Drop the rope"}));
  CHECK_THAT(again.loaded.losses(), Catch::Equals(Texts{}));
  CHECK(again.loaded.report.carried == Texts{"part of the variable 'Bag'", "part of the variable 'Mood'",
                                             "part of the variable 'way'", "the count of island",
                                             "the count of the choice 'Dive for the pearl' in 'island' (story.ink:20)",
                                             "the variable 'shells'"});
  CHECK(again.loaded.report.restored.empty());

  Resumed back(with_dlc, again.flow.save_flow_state().json);
  CHECK_THAT(back.loaded.losses(), Catch::Equals(Texts{}));
  CHECK(back.loaded.report.carried.empty());
  CHECK(back.flow.variables() == std::map<std::string, Value>{{"Bag", List{{"Bag.lamp", "Bag.pearl"}}},
                                                              {"Mood", List{{"Mood.seasick"}}},
                                                              {"way", DivertTarget{"island"}},
                                                              {"shells", 7}});
  CHECK(back.flow.visits("island") == 1);
  CHECK(offered(take(back.flow, "Sail")) == Texts{"Row home"});
  CHECK_THAT(back.flow.save_flow_state().json, !Catch::Contains("earlier"));
}

TEST_CASE("a state that the story has replaced meanwhile stays replaced") {
  const Resumed back(with_dlc, passed_through(base_game, after_the_island(), {"Cheer up"}));
  CHECK(back.flow.get("Mood") == Value(List{{"Mood.glad"}}));
}

TEST_CASE("a carried count finds its place in a story that was edited meanwhile") {
  Resumed back(with(with_dlc, "Dive for", "Now dive for"), passed_through(base_game, after_the_island(), {"Wait"}));
  CHECK(offered(take(back.flow, "Sail")) == Texts{"Row home"});
}

TEST_CASE("a list item is carried inside a collection") {
  DirectFlow flow(story_of("LIST Gem = ruby, opal\nVAR chest = 0"));
  flow.set("chest", Map{{"top", List{{"Gem.ruby", "Gem.opal"}}}, {"coins", 1}});
  Resumed without("LIST Gem = ruby\nVAR chest = 0", flow.save_flow_state().json);
  Map chest = without.flow.get("chest").as<Map>();
  chest["coins"] = 2;
  without.flow.set("chest", chest);
  flow.load_flow_state(without.flow.save_flow_state().json);
  CHECK(flow.get("chest") == Value(Map{{"top", List{{"Gem.ruby", "Gem.opal"}}}, {"coins", 2}}));
}

TEST_CASE("damage to a carried value does not spoil a later save") {
  std::string save = passed_through("VAR gold = 1", saved_after("VAR gold = 2\nVAR way = -> inn\n=== inn\n-> END", {}));
  const std::string_view target = R"("DivertTarget":"inn")";
  REQUIRE(save.find(target) != std::string::npos);
  save.replace(save.find(target), target.size(), R"("DivertTarget":"$inn")");
  Resumed later("VAR gold = 3\nVAR way = -> inn\n=== inn\n-> END", passed_through("VAR gold = 1", save));
  CHECK(later.loaded.report.carried == Texts{"part of the variable 'way'"});
}

TEST_CASE("a damaged count stays carried, and the rest of the save comes back") {
  std::string save = passed_through(base_game, after_the_island());
  const std::string_view island = R"("path":"island","count":)";
  REQUIRE(save.find(island) != std::string::npos);
  save.insert(save.find(island) + island.size(), "-");
  Resumed later(with_dlc, save);
  CHECK(later.flow.visits("island") == 0);
  CHECK(later.flow.get("shells") == Value(7));
  CHECK_THAT(later.flow.save_flow_state().json, Catch::Contains(std::string(island) + "-1"));
}

TEST_CASE("a damaged place stays carried, and its flow says why it cannot resume") {
  std::string save = passed_through(base_game, saved_after(with_dlc, {"Sail"}));
  const std::string_view tide = R"("tide":{"Int":3})";
  REQUIRE(save.find(tide) != std::string::npos);
  save.replace(save.find(tide), tide.size(), R"("tide":{"Tin":3})");
  Resumed later(with_dlc, passed_through(base_game, save));
  CHECK(!later.place().resumed);
  CHECK_THAT(later.place().reason, Catch::Contains("damaged"));
  CHECK_THAT(later.flow.save_flow_state().json, Catch::Contains("Tin"));
}

TEST_CASE("a flow that cannot resume carries its place until it moves on") {
  const std::string on_the_island = saved_after(with_dlc, {"Sail"});
  const std::string stranded = passed_through(base_game, on_the_island);
  CHECK(!Resumed(base_game, stranded).place().resumed);
  CHECK(passed_through(base_game, stranded) == stranded);
  Resumed back(with_dlc, stranded);
  REQUIRE(back.place().resumed);
  CHECK(take(back.flow, "Row home").text() == "The tide is 3.\n");

  Resumed recovered(base_game, stranded, {.recovery_knot = "inn"});
  recovered.flow.advance();
  CHECK(offered(Resumed(with_dlc, recovered.flow.save_flow_state().json).flow.last_turn()).back() == "Sail");
}

TEST_CASE("the host can drop what is carried") {
  const bool by_hand = GENERATE(false, true);
  std::string save = passed_through(base_game, after_the_island(), {}, {.drop_carried = !by_hand});
  if (by_hand) {
    SaveState state = read_save_state(save);
    CHECK(state.carried.globals.at("shells") == Value(7));
    state.carried = {};
    save = to_save(state).json;
  }
  const Resumed back(with_dlc, save);
  CHECK(back.flow.get("shells") == Value(0));
  CHECK(back.flow.visits("island") == 0);
}

TEST_CASE("a rollback over a rename keeps the value, both ways") {
  constexpr std::string_view older =
      "LIST Hue = red, blue\nVAR coins = 0\n-> wood\n== wood\n+ [Earn]\n~ coins++\n-> wood";
  constexpr std::string_view newer =
      "#@was(Hue)\nLIST Tint = red, blue\n#@was(coins)\nVAR gold = 0\n~ Tint = blue\n-> forest\n"
      "== forest\n#@was(wood)\nAll new.\n+ [Earn]\n~ gold++\n-> forest";
  Resumed rolled_back(older, saved_after(newer, {"Earn", "Earn"}));
  CHECK_THAT(rolled_back.loaded.losses(), Catch::Equals(Texts{}));
  CHECK(rolled_back.flow.get("Hue") == Value(List{{"Hue.blue"}}));
  CHECK(rolled_back.flow.visits("wood") == 1);
  rolled_back.flow.jump("wood");
  take(rolled_back.flow, "Earn");
  CHECK(Resumed(newer, rolled_back.flow.save_flow_state().json).flow.get("gold") == Value(3));
}

TEST_CASE("a #@was that comes a version late brings the value back, unless the new variable has been used") {
  constexpr std::string_view forgot = "VAR coins = 0\n- (top)\n+ [Earn]\n~ coins++\n-> top";
  const std::string earned = saved_after(with(with(forgot, "coins", "gold"), "coins", "gold"), {"Earn", "Earn"});
  const std::string mended = "#@was(gold)\n" + std::string(forgot);
  CHECK(Resumed(mended, passed_through(forgot, earned)).flow.get("coins") == Value(2));
  const Resumed late(mended, passed_through(forgot, earned, {"Earn"}));
  CHECK(late.flow.get("coins") == Value(1));
  CHECK(late.loaded.report.unresolved_renames == Texts{"gold -> coins"});
}

TEST_CASE("a change of scope can be taken back") {
  const Story story = story_of("VAR secret = 0\nVAR weather = 0\n* [Go] -> END");
  const auto world_with = [&](const std::string& local) {
    return direct(story).policy(WorldPolicy::globals().local(local)).start();
  };
  DirectWorld before = world_with("secret");
  const DirectFlow flow = before.spawn({.locals = {{"secret", 42}}});
  before.set("weather", 7);
  DirectWorld swapped = world_with("weather");
  const DirectLoad meanwhile = swapped.load(before.save().json);
  DirectWorld after = world_with("secret");
  CHECK(after.load(swapped.save().json).flows.at(0).variables() == flow.variables());
}

TEST_CASE("a carried handle keeps its resource alive, and its recipe in the save") {
  const Story with = story_of("EXTERNAL timer_start(s)\nVAR fuse = 0\n~ fuse = timer_start(60)\n+ [Wait] -> END");
  const Story without = story_of("+ [Wait] -> END");
  const WorldPolicy policy = GENERATE(WorldPolicy::globals(), WorldPolicy::isolated());
  Runtime runtime;
  const World world = runtime.world(with).policy(policy).kind(Timer{}).start();
  const Flow flow = world.spawn();
  flow.advance().get();
  const std::uint64_t id = flow.get("fuse").get().as<Handle>().id();
  world.reload(without).get();
  CHECK(world.collect().get().at("Timer").live == 1);

  DirectWorld other = direct(without).policy(policy).kind(Timer{}).start();
  const DirectLoad game = other.load(world.save().get().json);
  CHECK(other.collect().at("Timer").live == 1);
  CHECK(other.reload(with).rehydration.rebound.size() == 1);
  CHECK(game.flows.at(0).get("fuse").as<Handle>().id() == id);

  world.reload(without, {.drop_carried = true}).get();
  CHECK(world.collect().get().at("Timer").live == 0);
}

TEST_CASE("a world's entries carry too, whichever versions of the story wrote them") {
  Runtime runtime;
  const auto reopened = [&](std::string_view source, const std::vector<World>& from) {
    std::vector<std::string> entries;
    for (const World& one : from) {
      for (auto& entry : one.save_entries().get().entries) entries.push_back(std::move(entry.second.json));
    }
    const World world = runtime.world(story_of(source)).policy(WorldPolicy::shared()).start();
    world.load_entries(std::move(entries)).get();
    return world;
  };
  const World first = reopened(with_dlc, {});
  const Flow flow = first.spawn("island");
  flow.choose(flow.advance().get().choices.at(0)).get();
  const World second = reopened(base_game, {first});
  second.load_entries({}).get();
  const World third = reopened(with_dlc, {second});
  CHECK(third.variables().get() == first.variables().get());
  CHECK(offered(third.spawn("island").advance().get()) == Texts{"Row home"});
}

}  // namespace saves
