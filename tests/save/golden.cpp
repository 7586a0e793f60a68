// Saves that earlier versions wrote. They must go on opening, so the files never change.

#include <tuple>

#include "support.hpp"

namespace saves {

DirectWorld harbour(const Story& story) { return direct(story).kind(Timer{}).async("haggle").seed(1).start(); }

void check_harbour(const DirectWorld& world, DirectLoad& game, bool edited) {
  CHECK(game.loaded.rehydration.rebound.size() == 1);
  CHECK(world.get("Cargo") == Value(List{{"Cargo.tea", "Cargo.rum"}}));
  REQUIRE(game.flows.size() == 3);

  DirectFlow& chooser = game.flows[0];
  CHECK(chooser.key() == "chooser");
  CHECK(chooser.get("bag") == Value(Map{{"alarm", Array{world.get("clock")}}}));
  CHECK(chooser.last_turn().lines == std::vector<Line>{{"The gulls cry.", {"weather"}}});
  CHECK(chooser.last_turn().choices.at(0).tags == Texts{"paper"});
  const Turn read = take(chooser, "Read the notice");
  CHECK(read.text() == "Last at the quay 2 turns ago. All is quiet.\n");
  CHECK(offered(read) == (edited ? Texts{"Whistle", "Trade"} : Texts{"Trade"}));

  DirectFlow& trader = game.flows[1];
  const AsyncCall call = trader.last_turn().call.value();
  CHECK(call.resumed);
  CHECK(trader.resolve(call, 2).text() == "She says 7.\nThe gulls cry.\n");
  CHECK(trader.get("purse") == Value(3.5));
  CHECK(game.flows[2].advance().text() == "The fog lifts.\n");
}

TEST_CASE("the golden world of each version opens, in its story and in an edited one") {
  const bool edited = GENERATE(false, true);
  std::string source = read_save(golden("story.ink"));
  if (edited) source.insert(source.find("* [Load rum]"), "* [Whistle] -> quay\n");
  DirectWorld world = harbour(story_of(source));
  DirectLoad game = world.load(read_save(golden(GENERATE("world-1.json", "world-2.json"))));
  CHECK_THAT(game.loaded.losses(), Catch::Equals(Texts{}));
  CHECK_THAT(game.loaded.adjustments(),
             Catch::Equals(edited ? Texts{"flow 'chooser' now also offers the choice 'Whistle'"} : Texts{}));
  check_harbour(world, game, edited);
}

TEST_CASE("the golden flow of each version goes on between two lines, with its state as it was") {
  // The digest and the outline cover the standard include too, which may change.
  const auto state_of = [](std::string_view save) {
    const SaveState state = read_save_state(save);
    return std::tuple(state.globals, state.global_ids, state.turn_index, state.rng_seed, state.flow->said);
  };
  const std::string save = read_save(golden(GENERATE("flow-1.json", "flow-2.json")));
  DirectFlow flow = harbour(Story::load(golden("story.ink"))).spawn();
  CHECK_THAT(flow.load_flow_state(save).losses(), Catch::Equals(Texts{}));
  CHECK(state_of(flow.save_flow_state().json) == state_of(save));
  CHECK(flow.last_turn().text() == "The trader waits.\n");
  CHECK(flow.resolve(flow.advance().call.value(), 3).text() == "She says 8.\nThe gulls cry.\n");
}

TEST_CASE("the golden save of version 2 that carries a whole game gives it back") {
  DirectWorld world = harbour(Story::load(golden("story.ink")));
  DirectLoad game = world.load(read_save(golden("carried-2.json")));
  CHECK_THAT(game.loaded.losses(), Catch::Equals(Texts{}));
  check_harbour(world, game, false);
}

}  // namespace saves
