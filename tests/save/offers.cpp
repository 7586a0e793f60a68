// An offer is gathered again after an edit.

#include "support.hpp"

namespace saves {
namespace {

Texts offer_after(std::string_view before, std::string_view after, const Texts& picks = {}) {
  return offered(Resumed(after, saved_after(before, picks)).flow.last_turn());
}

constexpr std::string_view market = R"(
VAR coins = 3
VAR greeted = false
-> square
=== square
The square is busy.
<- stall("figs")
<- stall("plums")
<- crier
~ greeted = true
+ [Leave] -> END
=== stall(ware)
+ [Buy {ware}] You buy {ware}. -> END
=== crier
+ {not greeted} [Greet the crier] -> END
+ {greeted} [Nod to the crier] -> END
=== juggler
+ [Watch the juggler] -> END
)";

}  // namespace

TEST_CASE("an offer follows the edits to its threads") {
  const Texts all{"Buy figs", "Buy plums", "Greet the crier", "Leave"};
  CHECK(offer_after(market, with(market, "is busy", "is very busy")) == all);
  CHECK(offer_after(market, with(market, "<- crier", "<- juggler\n<- crier")) ==
        Texts{"Buy figs", "Buy plums", "Watch the juggler", "Greet the crier", "Leave"});
  CHECK(offer_after(market, with(market, "<- crier\n", "")) == Texts{"Buy figs", "Buy plums", "Leave"});
  CHECK(offer_after(market, with(market, "<- crier", "{coins > 5:\n<- crier\n}")) ==
        Texts{"Buy figs", "Buy plums", "Leave"});
  CHECK(offer_after(market, with(market, "=== crier", "+ [Smell the {ware}] -> END\n=== crier")) ==
        Texts{"Buy figs", "Smell the figs", "Buy plums", "Smell the plums", "Greet the crier", "Leave"});
  CHECK(offer_after(market, with(market, "+ [Buy", "+ {ware != \"figs\"} [Buy")) ==
        Texts{"Buy plums", "Greet the crier", "Leave"});
}

TEST_CASE("what the flow set after gathering a choice does not change a guard that the edit left alone") {
  CHECK(offer_after(market, with(market, "Nod to the", "Nod at the")).at(2) == "Greet the crier");
  constexpr std::string_view door =
      "VAR met = false\n{met:\n+ [Hello again] -> END\n- else:\n~ met = true\n+ [Who are you?] -> END\n}";
  CHECK(offer_after(door, with(with(door, "- else", "+ [You again] -> END\n- else"), "?] -> END",
                               "?] -> END\n+ [Run] -> END")) == Texts{"Who are you?", "Run"});
}

TEST_CASE("a thread that the flow passed by is not offered after an edit elsewhere") {
  std::string source = "VAR calm = false\n-> hall\n== hall\n{calm:\n<- chat\n}\n~ calm = true\n";
  for (int line = 0; line < 12; ++line) source += "Step number " + std::to_string(line) + ".\n";
  source += "+ [Leave] -> END\n== chat\n+ [Chat] -> END";
  CHECK(Resumed(source + "\n== annex\nNew.\n-> END", saved_after(source, {})).place().added_choices.empty());
}

TEST_CASE("a thread that offered nothing is offered once an edit gives it a choice") {
  const std::string source = "-> hall\n== hall\n<- chat\n+ [Leave] -> END\n== far\nAway.\n-> END\n== chat\n-> DONE";
  CHECK(offer_after(source, with(source, "-> DONE", "+ [Chat] -> END")) == Texts{"Chat", "Leave"});
}

TEST_CASE("a guard is worked out again when a function that it calls is edited") {
  constexpr std::string_view shop = "+ {open()} [Enter] -> END\n+ [Pass] -> END\n== function open\n~ return true";
  CHECK(offer_after(shop, with(shop, "true", "false")) == Texts{"Pass"});
  CHECK(offer_after(with(shop, "true", "false"), shop) == Texts{"Enter", "Pass"});
}

TEST_CASE("a temporary that an edit adds for a guard gets its real value") {
  CHECK(offer_after("VAR gold = 9\nA stall.\n+ [Buy] -> END\n+ [Go] -> END",
                    "VAR gold = 9\n~ temp rich = gold > 5\nA stall.\n+ {rich} [Buy] -> END\n+ [Go] -> END") ==
        Texts{"Buy", "Go"});
}

TEST_CASE("gathering again draws no number and has no effect, and never shows old words for a new choice") {
  constexpr std::string_view duel = R"(
VAR tries = 0
He kneels.
* (end) [Spare him after {RANDOM(1, 1000)} breaths] He lives.
* [Wait {count()} {&once|twice}]
- -> END
== function count
~ tries++
~ return tries
)";
  const std::string save = saved_after(duel, {});
  const Resumed same(duel, save);
  const Resumed retouched(with(duel, "kneels", "kneels down"), save);
  CHECK(offered(retouched.flow.last_turn()) == offered(same.flow.last_turn()));
  CHECK(retouched.flow.last_turn().id.number == same.flow.last_turn().id.number);

  const Resumed rewritten(with(with(duel, "Spare", "Kill"), "lives", "dies"), save);
  CHECK_THAT(offered(rewritten.flow.last_turn()).at(0), Catch::StartsWith("Kill him"));
  CHECK(rewritten.flow.last_turn().id.number == same.flow.last_turn().id.number + 1);
  const SaveState after = read_save_state(rewritten.flow.save_flow_state().json);
  CHECK(after.globals == read_save_state(save).globals);
  CHECK(after.previous_random == read_save_state(save).previous_random);
}

TEST_CASE("a new guard reads the world and asks the host") {
  constexpr std::string_view gate =
      "EXTERNAL has_key()\nVAR night = false\nA gate.\n+ [Open] -> END\n+ [Knock] -> END\n+ [Go] -> END";
  const Story guarded = story_of(with(with(gate, "+ [Open", "+ {has_key()} [Open"), "+ [Knock", "+ {night} [Knock"));
  const bool lucky = GENERATE(false, true);
  Runtime runtime;
  const World world = runtime.world(story_of(gate)).query("has_key", [&] { return lucky; }).start();
  world.set("night", lucky);
  const Flow flow = world.spawn();
  flow.advance();
  const std::string save = flow.save_flow_state().get().json;
  const Texts wanted = lucky ? Texts{"Open", "Knock", "Go"} : Texts{"Go"};
  world.reload(guarded).get();
  CHECK(offered(flow.last_turn().get()) == wanted);
  CHECK(offered(world.spawn_saved(save, "late").get().flow.last_turn().get()) == wanted);
}

TEST_CASE("a new guard that only a registry can answer is checked at the pick") {
  constexpr std::string_view bomb =
      "EXTERNAL timer_start(s)\nEXTERNAL timer_left(t)\n~ temp fuse = timer_start(60)\n+ [Cut] -> END\n+ [Run] -> END";
  DirectWorld world = direct(story_of(bomb)).policy(WorldPolicy::isolated()).kind(Timer{}).start();
  DirectFlow flow = world.spawn();
  flow.advance();
  world.reload(story_of(with(bomb, "+ [Cut", "+ {timer_left(fuse) > 100} [Cut")));
  flow.load_flow_state(flow.save_flow_state().json);
  const Turn turn = take(flow, "Cut");
  CHECK(turn.pick_refused);
  CHECK(offered(turn) == Texts{"Run"});
}

TEST_CASE("a flow whose choices are all guarded away takes its fallback, or cannot resume") {
  constexpr std::string_view vault = "VAR key = false\nA vault.\n* [Open the vault] -> END\n";
  const std::string locked = with(vault, "* [", "* {key} [");
  CHECK_THAT(Resumed(locked, saved_after(vault, {})).place().reason, Catch::Contains("'Open the vault'"));
  const std::string with_fallback = locked + "* ->\nYou give up. -> END";
  Resumed game(with_fallback, Resumed(with_fallback, saved_after(vault, {})).flow.save_flow_state().json);
  CHECK(game.flow.advance().text() == "You give up.\n");
}

TEST_CASE("a statement with effects that is moved across the saved place is reported") {
  const auto story = [](int where) {
    const auto pay = [&](int here) { return here == where ? "~ gold += 100\n" : ""; };
    return std::string("VAR gold = 0\n-> road\n== road\nDust.\n") + pay(0) + "-> inn\n== inn\n" + pay(1) +
           "The keeper nods.\n" + pay(2) + "* [Take it]\n" + pay(3) + "* [Refuse]\n- Later.\n" + pay(4) +
           "-> bed\n== bed\n" + pay(5) + "* [Sleep] -> dawn\n== dawn\n* [Rise] -> noon\n== noon\n" + pay(6) + "-> END";
  };
  const int from = GENERATE(range(0, 7));
  const int to = GENERATE(range(0, 7));
  INFO(from << " to " << to);
  const Resumed game(story(to), saved_after(story(from), {}));
  REQUIRE(game.place().resumed);
  REQUIRE(game.loaded.losses().size() == ((from < 3) != (to < 3) ? 1 : 0));
  if (game.loaded.losses().empty()) return;
  CHECK_THAT(game.place().moved_effects.at(0), Catch::Contains("'~ gold += ...'") && Catch::Contains("(story.ink:") &&
                                                   Catch::Contains(from < to ? "a second time" : "will not run"));
}

TEST_CASE("so is one that is moved across the line that a flow has just said") {
  DirectFlow flow(story_of("VAR gold = 0\n~ gold++\nOne.\nTwo.\n"));
  flow.advance(Pace::Line);
  CHECK(Resumed("VAR gold = 0\nOne.\n~ gold++\nTwo.\n", flow.save_flow_state().json).place().moved_effects.size() == 1);
}

TEST_CASE("choices that are moved into a thread or a block stay on offer, and no effect is said to have moved") {
  constexpr std::string_view reward =
      "* [Ask for the reward]\nShe counts out the coins.\n~ gold += 100\n-> hub\n+ [Look] -> hub\n";
  const std::string flat = "VAR gold = 0\n-> hub\n== hub\nGold {gold}.\n" + std::string(reward) + "+ [Wait] -> hub\n";
  const std::string moved = GENERATE_COPY(with(flat, reward, "<- talk\n") + "== talk\n" + std::string(reward),
                                          with(flat, reward, "{gold >= 0:\n" + std::string(reward) + "}\n"));
  for (const auto& [before, after] : {std::pair(flat, moved), std::pair(moved, flat)}) {
    const Resumed game(after, saved_after(before, {}));
    CHECK(offered(game.flow.last_turn()) == Texts{"Ask for the reward", "Look", "Wait"});
    CHECK(game.place().dropped_choices.empty());
    CHECK(game.place().moved_effects.empty());
  }
}

TEST_CASE("stock answers under another question are other choices, however they say what they do") {
  const auto asking = [](const std::string& question, const std::string& outcome) {
    return "VAR helped = false\nVAR killed = false\n" + question + "\n* [Yes]\n" + outcome +
           "\n* [No] -> END\n- -> END\n== help\nSacks.\n-> END\n== murder\nKnives.\n-> END";
  };
  const std::string question = GENERATE("Will you murder the king?", "The king sleeps. Strike now?");
  for (const auto& [kind, cruel] :
       {std::pair("-> help", "-> murder"), std::pair("~ helped = true", "~ killed = true")}) {
    const std::string save = saved_after(asking("Will you help the miller?", kind), {});
    CHECK(!Resumed(asking(question, cruel), save).place().resumed);
  }
}

TEST_CASE("a lone choice that is gone does not pass for another that also ends the story") {
  const std::string outside = "\n== outside\nYou wake outside.\n+ [Go home] -> END";
  const std::string save = saved_after("It drips.\n+ [Drink from the pool]\nCold.\n-> END" + outside, {});
  const std::string instead = GENERATE("-> outside", "+ [Run away] -> END");
  CHECK(!Resumed("It drips.\n" + instead + outside, save).place().resumed);
}

TEST_CASE("the only line of a list's last choice has not moved in a story that is edited elsewhere") {
  const std::string source = "+ [On]\nYou go on.\n- The road ends.\n-> END";
  DirectFlow flow(story_of(source));
  flow.advance();
  flow.choose(0, Pace::Line);
  CHECK(!Resumed(source + "\n== annex\nNew.\n-> END", flow.save_flow_state().json).place().approximate);
}

TEST_CASE("a line that is moved away does not take along the flow that has just said it") {
  DirectFlow flow(story_of("The mayor coughs.\nYou have saved us.\nTake this purse.\nNow go home.\nThe end."));
  for (int line = 0; line < 3; ++line) flow.advance(Pace::Line);
  Resumed game("Take this purse.\nThe mayor coughs.\nYou have saved us.\nNow go home.\nThe end.",
               flow.save_flow_state().json);
  CHECK(game.flow.advance().text() == "Now go home.\nThe end.\n");
}

}  // namespace saves
