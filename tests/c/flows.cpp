#include <array>
#include <filesystem>

#include "game.hpp"

namespace c_api {
namespace {

constexpr std::string_view inn = R"(
VAR gold = 10
VAR mood = "calm"
LIST Pack = (rope), lamp
-> inn(1)
== inn(price)
Welcome. # warm # loud
Ale is {price}, and you are {mood}.
+ [Buy #coin]
  ~ gold -= price
  Cheers.
  -> inn(price)
+ [Leave] -> END
== beggar
A coin?
+ [No] ->->
== dice
{RANDOM(1, 1000000)} -> END
== function twice(n)
Doubling.
~ return n * 2
)";

}  // namespace

TEST_CASE("a flow plays by turn and by line") {
  Game game(inn, each_side());
  game.start();
  CHECK(game.advance(TROUPE_BY_LINE) == "Welcome.\n");
  CHECK(troupe_turn_status(game.turn) == TROUPE_READY);
  REQUIRE(troupe_turn_line_tag_count(game.turn, 0) == 2);
  CHECK(troupe_turn_line_tag(game.turn, 0, 1, nullptr) == std::string("loud"));

  CHECK(game.advance(TROUPE_USUAL_PACE) == "Ale is 1, and you are calm.\n");
  CHECK(troupe_turn_status(game.turn) == TROUPE_CHOOSING);
  REQUIRE(troupe_turn_choice_count(game.turn) == 2);
  CHECK(troupe_turn_choice(game.turn, 1, nullptr) == std::string("Leave"));
  REQUIRE(troupe_turn_choice_tag_count(game.turn, 0) == 1);
  CHECK(troupe_turn_choice_tag(game.turn, 0, 0, nullptr) == std::string("coin"));

  troupe_turn_summary summary{.size = offsetof(troupe_turn_summary, cue_count), .cue_count = 9};
  std::array<troupe_text, 3> texts{};
  must(troupe_turn_summarize(game.turn, &summary, texts.data(), 2));
  CHECK((summary.status == TROUPE_CHOOSING && summary.line_count == 1 && summary.choice_count == 2));
  CHECK(summary.cue_count == 9);
  CHECK(std::string(texts[1].text, texts[1].size) == "Buy");
  CHECK((texts[1].tag_count == 1 && texts[2].text == nullptr));

  const Turn kept;
  must(troupe_turn_set(kept, game.turn));
  CHECK(game.choose(0, TROUPE_BY_LINE) == "Cheers.\n");
  CHECK(troupe_flow_choose(game.world, troupe_turn_id_of(kept), 0, 0, game.turn, TROUPE_WAIT) == TROUPE_STALE);
  CHECK(text_of(game.turn) == "Cheers.\n");
  game.advance();
  std::int32_t visits = 0;
  must(troupe_flow_visits(game.world, game.flow, "inn", &visits, TROUPE_WAIT));
  CHECK(visits == 1);
  game.choose(1);
  CHECK(troupe_turn_status(game.turn) == TROUPE_ENDED);
}

TEST_CASE("a flow jumps, is interrupted, calls a function and starts again") {
  Game game(inn, each_side());
  game.start();
  CHECK_THAT(game.jump("inn", json("[3]")), Contains("Ale is 3"));
  CHECK(game.after(troupe_flow_interrupt(game.world, game.flow, "beggar", nullptr, 0, game.turn, TROUPE_WAIT)) ==
        "A coin?\n");
  CHECK(troupe_turn_interrupted(game.turn) == 1);
  game.choose(0);
  CHECK(troupe_turn_choice_count(game.turn) == 2);

  const Value result;
  const Turn said;
  must(troupe_flow_call(game.world, game.flow, "twice", json("[21]"), result, said, TROUPE_WAIT));
  CHECK(troupe_value_int(result) == 42);
  CHECK(text_of(said) == "Doubling.\n");

  const troupe_spawn_options seeded{.size = sizeof seeded, .knot = "dice", .has_seed = 1};
  must(troupe_flow_reset(game.world, game.flow, &seeded, TROUPE_WAIT));
  const std::string roll = game.advance();
  game.flow = game.spawn(seeded);
  CHECK(game.advance() == roll);
}

TEST_CASE("flows are found by key and listed, until they are despawned") {
  Game game(inn, each_side());
  must(troupe_builder_scope(game.builder, "mood", TROUPE_SCOPE_LOCAL));
  must(troupe_builder_policy(game.builder, TROUPE_POLICY_SHARED));
  game.start({.knot = "inn", .arguments = json("[2]"), .locals = json(R"({"mood": "tired"})"), .key = "ann"});
  CHECK_THAT(game.advance(), Contains("Ale is 2, and you are tired."));
  const troupe_flow_id other = game.spawn();

  troupe_flow_id found = TROUPE_NO_FLOW;
  must(troupe_world_find(game.world, "ann", &found));
  CHECK(found == game.flow);
  const Value key;
  must(troupe_flow_key(game.world, found, key));
  CHECK(json_of(key) == R"("ann")");
  std::array<troupe_flow_id, 2> ids{};
  std::size_t count = 0;
  must(troupe_world_flows(game.world, ids.data(), 1, &count));
  CHECK(count == 2);
  CHECK(ids == std::array<troupe_flow_id, 2>{game.flow, 0});

  must(troupe_flow_despawn(game.world, game.flow, TROUPE_WAIT));
  CHECK(troupe_flow_despawn(game.world, game.flow, TROUPE_WAIT) == TROUPE_GONE);
  CHECK(troupe_world_find(game.world, "ann", &found) == TROUPE_UNKNOWN_NAME);
  must(troupe_world_flows(game.world, ids.data(), 2, &count));
  CHECK((count == 1 && ids[0] == other));
}

TEST_CASE("variables are read, written and observed") {
  struct Watcher {
    int released = 0;
    std::string heard;
  } watcher;
  Game game(inn, each_side());
  game.start();
  const auto hear = [](void* user, const troupe_event* event) {
    static_cast<Watcher*>(user)->heard +=
        std::to_string(event->flow) + ' ' + event->variable + '=' + json_of(event->value) + ';';
  };
  std::uint64_t observer = 0;
  must(troupe_world_observe(game.world, "gold", hear, &watcher, count_call, &observer));

  const Value value;
  must(troupe_variable_set(game.world, TROUPE_NO_FLOW, "gold", json("20"), TROUPE_WAIT));
  must(troupe_variable_add(game.world, TROUPE_NO_FLOW, "gold", json("5"), value, TROUPE_WAIT));
  CHECK(troupe_value_int(value) == 25);
  game.advance();
  game.choose(0);
  CHECK(watcher.heard == "0 gold=20;0 gold=25;1 gold=24;");
  must(troupe_world_unobserve(game.world, observer));

  must(troupe_variable_subtract(game.world, game.flow, "Pack", json(R"({"$list": ["rope"]})"), nullptr, TROUPE_WAIT));
  CHECK(troupe_variables_set(game.world, game.flow, json(R"({"gold": 0, "Pack": 1})"), TROUPE_WAIT) ==
        TROUPE_INVALID_ARGUMENT);
  must(troupe_variables_set(game.world, game.flow, json(R"({"mood": "glad"})"), TROUPE_WAIT));
  must(troupe_variables_get(game.world, TROUPE_NO_FLOW, value, TROUPE_WAIT));
  CHECK(json_of(value) == R"({"Pack":{"$list":[],"origins":["Pack"]},"gold":24,"mood":"glad"})");
  CHECK_THAT(outcome(troupe_variable_get(game.world, game.flow, "golf", value, TROUPE_WAIT)),
             Contains("unknown_name") && Contains("did you mean 'gold'"));
  game.world.reset();
  game.runtime.reset();
  CHECK(watcher.released == 1);
}

TEST_CASE("a limit faults its flow, and a stale choice is refused") {
  Game game("VAR open = true\n+ {open} [In] -> spin\n+ [Out] -> END\n== spin\n-> spin", each_side());
  must(troupe_builder_limit(game.builder, TROUPE_LIMIT_STEP_JUMPS, 100));
  game.start();
  game.advance();
  must(troupe_variable_set(game.world, TROUPE_NO_FLOW, "open", json("false"), TROUPE_WAIT));
  game.choose(0);
  CHECK(troupe_turn_pick_refused(game.turn));
  CHECK_THAT(game.jump("spin"), Contains("100"));
  CHECK(troupe_turn_status(game.turn) == TROUPE_FAULTED);
}

TEST_CASE("a future gives a request's answer or its error, once") {
  Game game(inn, each_side());
  game.start();
  const Future future;
  CHECK(troupe_future_wait(future, 0) == TROUPE_WRONG_STATE);
  must(troupe_flow_advance(game.world, game.flow, TROUPE_BY_LINE, game.turn, future));
  CHECK(troupe_flow_advance(game.world, game.flow, TROUPE_BY_LINE, game.turn, future) == TROUPE_WRONG_STATE);
  CHECK(game.after(troupe_future_wait(future, TROUPE_FOREVER)) == "Welcome.\n");

  const troupe_code sent = troupe_flow_jump(game.world, game.flow, "nowhere", nullptr, 0, game.turn, future);
  CHECK((sent != TROUPE_OK ? sent : troupe_future_wait(future, TROUPE_FOREVER)) == TROUPE_UNKNOWN_NAME);
  CHECK(troupe_future_wait(future, 0) == TROUPE_WRONG_STATE);

  must(troupe_flow_advance(game.world, game.flow, TROUPE_BY_TURN, nullptr, TROUPE_NO_WAIT));
  CHECK_THAT(game.after(troupe_flow_last_turn(game.world, game.flow, game.turn, TROUPE_WAIT)), Contains("Ale is 1"));
}

TEST_CASE("a direct world says when to advance a sleeper, and refuses what needs a runtime") {
  Game game("INCLUDE troupe.ink\nEXTERNAL timer_start(s)\n-> wait_for_timer(timer_start(3600)) ->\n-> END",
            Side::Direct);
  must(troupe_builder_timers(game.builder));
  CHECK(troupe_builder_timers(game.builder) == TROUPE_BAD_BINDING);
  game.start();
  std::int64_t delay = 0;
  must(troupe_flow_next_wake(game.world, game.flow, &delay));
  CHECK(delay == TROUPE_FOREVER);
  game.advance();
  CHECK(troupe_turn_status(game.turn) == TROUPE_SLEEPING);
  must(troupe_flow_next_wake(game.world, game.flow, &delay));
  CHECK((delay > 0 && delay <= 3'600'000'000'000));
  CHECK_THAT(outcome(troupe_world_tick(game.world, Tick(), 0, TROUPE_WAIT)), Contains("with a runtime"));
  CHECK(troupe_flow_sleep_until(game.world, game.flow, nullptr, TROUPE_WAIT) == TROUPE_WRONG_STATE);
}

TEST_CASE("a load replaces the world's flows, and reports what it did") {
  Game game(inn, each_side());
  game.start({.key = "ann"});
  game.advance();
  const troupe_flow_id bob = game.spawn({.key = "bob"});
  const std::string saved = game.save();

  // Here the ids of the save are those of other flows, and there is one more.
  Game later(inn, game.runtime != nullptr ? Side::Threaded : Side::Direct);
  later.start({.key = "bob"});
  static_cast<void>(later.spawn({.key = "cat"}));
  const troupe_flow_id extra = later.spawn({.key = "dan"});
  CHECK(later.load(saved.substr(0, saved.size() / 2)) == TROUPE_BAD_SAVE);
  must(troupe_world_find(later.world, "dan", &later.flow));
  must(later.load(saved));
  CHECK(troupe_world_find(later.world, "cat", &later.flow) == TROUPE_UNKNOWN_NAME);
  CHECK(troupe_world_find(later.world, "dan", &later.flow) == TROUPE_UNKNOWN_NAME);
  CHECK(troupe_flow_last_turn(later.world, extra, later.turn, TROUPE_WAIT) == TROUPE_GONE);
  must(troupe_world_find(later.world, "bob", &later.flow));
  CHECK(later.flow == bob);
  must(troupe_world_find(later.world, "ann", &later.flow));
  REQUIRE(troupe_report_flow_count(later.report) == 2);
  CHECK((troupe_report_flow(later.report, 0) == later.flow && troupe_report_flow_resumed(later.report, 0)));
  must(troupe_flow_last_turn(later.world, later.flow, later.turn, TROUPE_WAIT));
  CHECK_THAT(later.choose(0), Contains("Cheers."));

  const Story edited = compiled("VAR coins = 0\n-> END\n== yard\nOutside. -> END");
  const Value said;
  must(troupe_story_preview_load(edited, saved.data(), saved.size(), nullptr, later.report));
  must(troupe_report_losses(later.report, said));
  CHECK_THAT(json_of(said), Contains("gold"));

  const Value renames = json(R"({"gold": "coins"})");
  const troupe_load_options options{.size = sizeof options, .recovery_knot = "yard", .renames = renames};
  must(troupe_world_reload(later.world, edited, &options, later.report, TROUPE_WAIT));
  CHECK(!troupe_report_flow_resumed(later.report, 0));
  must(troupe_report_adjustments(later.report, said));
  CHECK_THAT(json_of(said), Contains("coins"));
  must(troupe_report_json(later.report, said));
  CHECK_THAT(troupe_value_string(said, nullptr), Contains(R"("unknown_variables":["Pack","mood"])"));
  CHECK(later.get("coins") == "9");
  CHECK(later.advance() == "Outside.\n");
}

TEST_CASE("a flow's save goes through a file into another flow") {
  Game game(inn, each_side());
  game.start();
  game.jump("inn", json("[4]"));
  const Save save;
  const char* const path = "c sauvegardé.json";
  CHECK(troupe_save_write(save, path) == TROUPE_WRONG_STATE);
  must(troupe_flow_save(game.world, game.flow, save, TROUPE_WAIT));
  must(troupe_save_write(save, path));

  const Save read;
  must(troupe_save_read(read, path));
  CHECK(std::filesystem::remove(u8"c sauvegardé.json"));
  game.flow = game.spawn();
  must(troupe_flow_load(game.world, game.flow, troupe_save_data(read, nullptr), TROUPE_TO_NUL, nullptr, nullptr,
                        TROUPE_WAIT));
  must(troupe_flow_last_turn(game.world, game.flow, game.turn, TROUPE_WAIT));
  CHECK_THAT(game.choose(0), Contains("Ale is 4"));
}

}  // namespace c_api
