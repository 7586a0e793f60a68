// Saves that ink's own runtimes wrote.

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "support.hpp"

namespace saves {

TEST_CASE("an inkjs save with named flows goes on, from inside a function in a thread in a tunnel") {
  const WorldPolicy policy = GENERATE(WorldPolicy::shared(), WorldPolicy::globals(), WorldPolicy::isolated());
  DirectWorld world = direct(Story::load(golden("ink-story.ink"))).policy(policy).start();
  DirectLoad game = world.load(read_save(golden("inkjs-10.json")));
  CHECK_THAT(game.loaded.losses(), Catch::Equals(Texts{}));
  CHECK_THAT(game.loaded.adjustments(), Catch::Equals(Texts{}));
  REQUIRE(game.flows.size() == 2);
  CHECK(game.flows[0].key() == "diver");
  CHECK(game.flows[0].last_turn().text() == "One.\n");
  CHECK(offered(game.flows[1].last_turn()) == Texts{"Descend"});

  DirectFlow& diver = game.flows[0];
  diver.load_flow_state(diver.save_flow_state().json);
  CHECK(diver.advance().text() == "Two.\nHeard 3.\n");
  CHECK(diver.choose(0).text() == "Back at 9 with rope, lamp, 2 turns on.\n");
}

TEST_CASE("versions 8 and 9 keep their one flow at the top") {
  boost::json::object save = boost::json::parse(read_save(golden("inkjs-10.json"))).as_object();
  const boost::json::object flow = save["flows"].at("DEFAULT_FLOW").as_object();
  save.erase("flows");
  save.erase("currentFlowName");
  for (const auto& member : flow)
    save[member.key() == "callstack" ? "callstackThreads" : member.key()] = member.value();
  save["inkSaveVersion"] = GENERATE(8, 9);
  Resumed game(Story::load(golden("ink-story.ink")), boost::json::serialize(save));
  CHECK(game.flow.get("depth") == Value(10));
  CHECK(take(game.flow, "Descend").lines.at(0) == Line{"A drip.", {"sound"}});
}

TEST_CASE("damage to an ink save is named by its place") {
  std::string save = read_save(golden("inkjs-10.json"));
  constexpr std::string_view thread = R"("choiceThreads":{"3":{")";
  save.insert(save.find(thread) + thread.size(), "no_");
  CHECK_THROWS_WITH(preview_load(Story::load(golden("ink-story.ink")), save),
                    Catch::Contains("flows.DEFAULT_FLOW.choiceThreads.3.callstack is missing"));
}

TEST_CASE("an ink save does not resume inside calls that the story has moved") {
  std::string source = read_save(golden("ink-story.ink"));
  source.insert(source.find("<- echo"), "Dark.\n");
  const LoadResult result = preview_load(story_of(source), read_save(golden("inkjs-10.json")));
  CHECK_THAT(result.report.flows.at(0).reason, Catch::Contains("the story that wrote it"));
}

namespace {

/// The default flow of the golden inkjs save. It has used [Rest], and has [Descend] on offer.
std::string inkjs_camper() {
  boost::json::object save = boost::json::parse(read_save(golden("inkjs-10.json"))).as_object();
  save["currentFlowName"] = "DEFAULT_FLOW";
  return boost::json::serialize(save);
}

std::string camp_with(std::string_view piece, std::string_view replacement) {
  return with(read_save(golden("ink-story.ink")), piece, replacement);
}

}  // namespace

TEST_CASE("an ink save's choice is found by its text when its number has moved") {
  const std::string before = GENERATE("* [Rest]", "* [Descend]");
  Resumed game(camp_with(before, "* [Whistle] -> END\n" + before), inkjs_camper());
  CHECK(game.place().approximate);
  // Nothing says which of the two choices above it is the one that was used.
  CHECK_THAT(game.loaded.report.dropped_counts.at(0), Catch::Contains("in 'camp'"));
  CHECK(take(game.flow, "Descend").lines.at(0).text == "A drip.");
}

TEST_CASE("an ink save whose choice is gone does not run the one that has its number") {
  const Resumed game(camp_with("[Descend]", "[Jump off the cliff]"), inkjs_camper());
  CHECK(!game.place().resumed);
  CHECK_THAT(game.place().reason, Catch::Contains("'Descend'"));
}

TEST_CASE("an inkjs integer past 32 bits is reported") {
  std::string save = inkjs_camper();
  save.replace(save.find(R"("depth":10)"), 10, R"("depth":3000000001)");
  const Resumed game(Story::load(golden("ink-story.ink")), save);
  CHECK(game.loaded.report.inexact_variables == Texts{"depth"});
  CHECK(game.loaded.losses().size() == 1);
}

}  // namespace saves
