// Saves that are loaded into an edited story.

#include "support.hpp"

namespace saves {

TEST_CASE("renames carry variables, lists, knots and stitches, also inside values and along a chain") {
  const std::string save = saved_after(R"(
LIST Colour = (red), green, (blue)
VAR coins = 0
VAR way = -> wood.glade
~ coins = 5
-> wood.glade
=== wood
= glade
* [Count {coins}] {coins} -> glade
+ [Look] {wood} {glade} -> way
)",
                                       {"Count 5"});
  Resumed game(R"(
#@was(Colour)
LIST Hue = red, green
#@was(money)
VAR gold = 0
VAR way = -> nowhere
VAR fresh = 8
=== forest
#@was(wood)
-> clearing
= clearing
#@was(glade)
* [Count {gold}] {gold} -> clearing
+ [Look] {forest} {clearing} -> way
=== nowhere
-> END
)",
               save, {.renames = {{"coins", "money"}, {"lost", "nothing"}}});
  const LoadReport& report = game.loaded.report;
  CHECK(report.renamed_variables == std::vector<Rename>{{"Colour", "Hue"}, {"coins", "gold"}});
  CHECK(report.dropped_list_items == Texts{"Colour.blue"});
  CHECK(report.unresolved_renames == Texts{"lost -> nothing"});
  CHECK(report.approximate_counts.empty());
  CHECK(!game.place().approximate);
  CHECK(game.flow.variables() ==
        std::map<std::string, Value>{
            {"Hue", List{{"Hue.red"}}}, {"gold", 5}, {"way", DivertTarget{"forest.clearing"}}, {"fresh", 8}});
  const Turn turn = take(game.flow, "Look");
  CHECK(turn.text() == "1 1\n");
  CHECK(offered(turn) == Texts{"Look"});
}

TEST_CASE("a variable's id says which module's rename is meant") {
  const auto load = [](std::string_view first, std::string_view second, const std::string& save) {
    const CompileOptions options{.resolver = [&](const std::filesystem::path& path) {
      return std::optional<std::string>(path.filename() == "a.ink" ? first : second);
    }};
    return Resumed(Story::from_source("INCLUDE a.ink\nINCLUDE b.ink\n", "main.ink", options), save);
  };
  DirectFlow old(story_of("#@module(inn)\nVAR debt = 0\n"));
  old.set("debt", 4);
  const std::string save = old.save_flow_state().json;
  const Resumed game = load("#@module(tavern)\n#@was(inn)\n\n#@was(debt)\nVAR tab = 0\n",
                            "#@module(bank)\n\n#@was(debt)\nVAR loan = 0\n", save);
  CHECK(game.flow.variables() == std::map<std::string, Value>{{"tab", 4}, {"loan", 0}});
  const Resumed unsure = load("#@was(debt)\nVAR tab = 0\n", "#@was(debt)\nVAR loan = 0\n", save);
  CHECK(unsure.loaded.report.unresolved_renames.size() == 1);
  CHECK(unsure.loaded.report.unknown_variables == Texts{"debt"});
}

TEST_CASE("an unresumable flow keeps its variables, and goes to the recovery knot") {
  const std::string save =
      saved_after("VAR v = 0\nVAR old = 1\nVAR way = -> cave\n~ v = 3\n-> cave\n=== cave\n* [In {cave}] -> END", {});
  constexpr std::string_view edited = "VAR v = 0\nVAR way = -> camp\n=== camp\nBack with {v}.\n-> END";
  const Resumed ended(edited, save);
  CHECK(ended.flow.status() == Status::Ended);
  CHECK_THAT(ended.place().reason, Catch::Contains("the choice 'In {...}' in 'cave' (story.ink:7)"));
  CHECK(ended.loaded.report.unknown_variables == Texts{"old"});
  CHECK(ended.loaded.report.reset_variables == Texts{"way"});
  CHECK(ended.loaded.report.dropped_counts == Texts{"cave"});
  CHECK(preview_load(story_of(edited), save).losses() == ended.loaded.losses());

  Resumed recovered(edited, save, {.recovery_knot = "camp"});
  CHECK(recovered.flow.advance().text() == "Back with 3.\n");
  CHECK(code_of([&] { Resumed(edited, save, {.recovery_knot = "cmap"}); }) == ErrorCode::UnknownName);
}

TEST_CASE("a used choice stays used if it keeps its text or its body, and hides no other") {
  const auto hub = [](std::string_view choices) {
    return "- (hub)\n" + std::string(choices) + "\n+ [Again]\n- -> hub";
  };
  const auto after = [&](std::string_view before, std::string_view edited) {
    DirectFlow flow(story_of(hub(before)));
    flow.advance();
    flow.choose(0);
    Resumed game(hub(edited), flow.save_flow_state().json);
    return offered(take(game.flow, "Again"));
  };
  CHECK(after("* [A] a\n* [B] b", "* [New] n\n* [B] b\n* [A] a") == Texts{"New", "B", "Again"});
  CHECK(after("* [A] a\n* [B] b", "* [A!] a\n* [B] b") == Texts{"B", "Again"});
  CHECK(after("* [A] a\n* [B] b", "* [A] a!\n* [B] b") == Texts{"B", "Again"});
  CHECK(after("* [A] a\n* [B] b", "* [C] c\n* [B] b") == Texts{"C", "B", "Again"});
  CHECK(after("* [A] same\n* [B] same", "* [B] same") == Texts{"B", "Again"});
  CHECK(after("* [Ask for pay] She counts coins.\n~ temp x = 1 + 9",
              "* [Insult him] Guards seize you.\n~ temp x = 1 - 9") == Texts{"Insult him", "Again"});
  CHECK(after("+ [Beg] A coin.", "* [Beg] A coin.") == Texts{"Again"});
  CHECK(after("* [A] a\n* [A] b", "* [A] b") == Texts{"A", "Again"});
  CHECK(after("* [A] a\n* [A] a", "* [A] a") == Texts{"A", "Again"});
  CHECK(after("* [A] a", "* [A] other\n* [Other] a") == Texts{"Other", "Again"});
}

TEST_CASE("a choice on offer that was deleted is reported, and the turn number moves on") {
  DirectFlow old(story_of("* [A] a\n* [B] b\n- -> END"));
  const Turn before = old.advance();
  Resumed game("* [B] b\n- -> END", old.save_flow_state().json);
  CHECK(game.place().dropped_choices == Texts{"A"});
  CHECK(game.flow.last_turn().id.number == before.id.number + 1);
  CHECK(game.flow.choose(0).text() == "b\n");
}

TEST_CASE("a sequence keeps its place when one is inserted before it, or it gains an item") {
  Resumed game("- (top) {x|y|z} {one|two|three|four}\n+ [Go] -> top",
               saved_after("- (top) {one|two|three}\n+ [Go] -> top", {"Go"}));
  CHECK(game.loaded.report.approximate_counts.size() == 1);
  CHECK(take(game.flow, "Go").text() == "x three\n");
}

TEST_CASE("a scope change is reported, and a private value never becomes the world's") {
  const Story story = story_of("VAR secret = 0\nVAR weather = 0\n* [Go] -> END");
  DirectWorld before = direct(story).policy(WorldPolicy::globals().local("secret")).start();
  const DirectFlow flow = before.spawn({.locals = {{"secret", 42}}});
  before.set("weather", 7);
  const WorldPolicy swapped = WorldPolicy::globals().local("weather");
  DirectWorld after = direct(story).policy(swapped).start();
  const DirectLoad game = after.load(before.save().json);
  const std::vector<ScopeChange> changes{{"secret", Scope::World}, {"weather", Scope::Local}};
  CHECK(game.loaded.report.scope_changes == changes);
  CHECK(game.flows.at(0).variables() == std::map<std::string, Value>{{"secret", 0}, {"weather", 7}});
  CHECK(preview_load(story, before.save().json, {}, swapped).report.scope_changes == changes);
  CHECK(preview_load(story, before.save().json).report.scope_changes.empty());

  CHECK(after.spawn().load_flow_state(flow.save_flow_state().json).losses().size() == 1);
  CHECK(after.get("secret") == Value(0));
}

TEST_CASE("a direct world reloads, and a load despawns the flows that the save lacks") {
  DirectWorld world = direct(story_of("* [Go] Old. -> END")).start();
  DirectFlow kept = world.spawn({.key = "kept"});
  const Turn turn = kept.advance();
  const Save save = world.save();
  DirectFlow later = world.spawn();
  CHECK(world.load(save.json).flows.empty());
  CHECK(code_of([&] { later.advance(); }) == ErrorCode::Gone);
  CHECK(code_of([&] { kept.choose(turn.choices[0]); }) == ErrorCode::Stale);
  CHECK(code_of([&] { kept.load_flow_state(save.json); }) == ErrorCode::BadSave);
  CHECK(code_of([&] { world.load(kept.save_flow_state().json); }) == ErrorCode::BadSave);
  CHECK(code_of([&] { (void)world.spawn({.key = "kept"}); }) == ErrorCode::InvalidArgument);
  CHECK(world.reload(story_of("* [Go] New. -> END")).report.flows.at(0).approximate);
  CHECK(kept.choose(0).text() == "New.\n");
}

}  // namespace saves
