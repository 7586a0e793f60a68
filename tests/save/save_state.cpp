// A save as plain structs: nothing is lost on the way there and back, and what a host changes is what loads.

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include <troupe/save_state.hpp>

#include "fuzz/damage.hpp"
#include "support.hpp"

namespace saves {
namespace {

void check_written_back(const Save& save) {
  const Save again = to_save(read_save_state(save.json));
  CHECK(again.json == save.json);
  CHECK(again.tokens == save.tokens);
}

DirectWorld golden_harbour() {
  return direct(Story::load(golden("story.ink"))).kind(Timer{}).async("haggle").seed(1).start();
}

/// A flow's save with every member that a story's own saves rarely have, and unknown ones at every level.
boost::json::object rare_members() {
  boost::json::object save = boost::json::parse(R"({
    "globals": {"way": {"DivertTarget": "$01_3a1e91fc923848"}, "lost": {"DivertTarget": "$01_00000000000002"},
                "set": {"List": {"items": ["L.b", "L.a"]}}, "bare": {"List": {"items": [], "origins": ["L"]}}},
    "visits": [{"id": "$01_00000000000002", "count": 1, "new": 1}],
    "carried": {"globals": {"pet": {"Handle": {"kind": "Pet", "id": 5}}, "old": {"DivertTarget": "forest.clearing"}},
                "global_ids": {"pet": "$02_00000000000003"}, "stand_ins": {"way": {"Int": 1}},
                "places": [{"held": [{"Handle": {"kind": "Pet", "id": 6}}]}], "new": 2},
    "suspended": {
      "choices": [{"at": "$01_00000000000002", "text": "Go", "visits": 0, "withdrawn": true, "stack": 0,
                   "fork": "$01_00000000000004", "fork_depth": 0, "unchecked": true, "new": 3}],
      "position": {"at": "$01_00000000000002", "threads": [{"at": "$01_00000000000004", "new": 4}], "new": 5,
                   "operands": ["Void", "Null", {"Tag": "a"}, {"VariablePointer": "way"},
                                {"TempPointer": {"name": "x", "frame": 0}}]},
      "stacks": [[{"temporaries": {}, "new": 6}]], "new": 7},
    "flow": {"id": 1, "turn": 1, "status": "ready", "said": [{"warning": "w"}, {"error": "e"}], "new": 8,
             "wake": {"condition": {"Closure": {"function": "$01_3a1e91fc923848", "arguments": []}},
                      "knot": "$01_3a1e91fc923848", "every_time": true, "spent": true, "new": 9}},
    "handles": {"Pet": [{"id": 5, "key": [null, 2.0, 18446744073709551615], "new": 10}, {"id": 6, "key": null}]},
    "places": {"$01_3a1e91fc923848": "forest.clearing", "$01_00000000000002": "forest/1"},
    "outline": "o", "formerly": {}, "earlier": {"a": 1}, "new": null})")
                                 .as_object();
  save["version"] = save_format_version;
  return save;
}

}  // namespace

TEST_CASE("a DefinitionId is made from a name, and goes to text and back") {
  CHECK(to_string(DefinitionId::variable("gold")) == "$02_2473253812a959");
  CHECK(to_string(DefinitionId::place("ambush", "quest")) == "$01_a8be5ac878b8b9");
  CHECK(to_string(DefinitionId{0xFF00000000000001}) == "$ff_00000000000001");
  CHECK(DefinitionId::parse("$01_3a1e91fc923848") == DefinitionId::place("forest.clearing"));
  for (const char* text : {"", "forest", "$01_3a1e91fc92384", "$01_3a1e91fc92384g"}) CHECK(!DefinitionId::parse(text));
  CHECK(std::unordered_set{DefinitionId::place("a"), DefinitionId::variable("a"), DefinitionId::place("a")}.size() ==
        2);
}

TEST_CASE("a SaveState has what the golden world saved") {
  const std::string text = read_save(golden("world-1.json"));
  const SaveState world = read_save_state(text);
  const DefinitionId quay = DefinitionId::place("quay", "harbour");
  const Handle clock("Timer", 4873165834034290);
  CHECK(world.version == 1);
  CHECK(world.globals ==
        std::map<std::string, Value>{{"Cargo", List{{"Cargo.tea", "Cargo.rum"}}}, {"clock", clock}, {"tide", 3}});
  CHECK(world.global_ids.at("purse") == DefinitionId::variable("purse", "harbour"));
  CHECK(world.spawned == 3);
  CHECK(world.handles.at("Timer") == std::vector<HandleEntry>{{clock.id(), 59992783711}});
  REQUIRE(world.flows.size() == 3);

  const SaveState& chooser = world.flows[0];
  CHECK(chooser.globals.at("home") == Value(DivertTarget{"quay"}));
  CHECK(chooser.turns == std::vector<VisitEntry>{{quay, "quay", 1}});
  CHECK(chooser.turn_index == 2);
  CHECK(chooser.rng_seed == 2001721206);
  CHECK(chooser.flow == FlowHeader{FlowId{1},
                                   "chooser",
                                   2,
                                   Status::Choosing,
                                   {{SaidEntry::Kind::Tag, "weather"}, {SaidEntry::Kind::Line, "The gulls cry."}}});
  CHECK(chooser.suspended.value().choices.at(0).tags == Texts{"paper"});
  CHECK(world.flows[1].suspended.value().stacks.at(0).at(1).temporaries ==
        std::map<std::string, SavedValue>{{"asked", 4}, {"coins", SavedRef{"purse"}}});
  CHECK(world.flows[2].suspended.value().position == SavedPosition{.at = quay, .entering = true});

  CHECK(to_save(world).json == text);
  CHECK(to_save(world).tokens == std::vector{clock});
  SaveState changed = world;
  CHECK(changed == world);
  changed.flows[1].suspended->stacks[0][1].temporaries["asked"] = 5;
  CHECK(changed != world);
}

TEST_CASE("a SaveState gives back the same bytes wherever a flow rests") {
  DirectWorld world = direct(Story::load(TROUPE_TESTS_DIR "/save/maze.ink")).async("ask").seed(1).start();
  DirectFlow flow = world.spawn();
  std::mt19937 random(1);
  Turn turn = flow.advance(Pace::Line);
  for (int step = 0; step < 200; ++step) {
    check_written_back(flow.save_flow_state());
    check_written_back(world.save());
    if (turn.call) {
      turn = flow.resolve(*turn.call, step % 3, Pace::Line);
    } else {
      turn = turn.choices.empty() ? flow.advance(Pace::Line) : flow.choose(random() % turn.choices.size(), Pace::Line);
    }
  }
}

TEST_CASE("a SaveState gives back the same bytes for every type of value") {
  DirectWorld world = direct(story_of("LIST L = a, b\nVAR v = 0\n=== function f(x)\n~ return x")).start();
  check_written_back(world.save());
  world.set("v", GENERATE(Value(), Value(true), Value(INT32_MIN), Value(0.1F), Value(7.038531e-26F), Value(NAN),
                          Value(-0.0F), Value(-INFINITY), Value(2.0F), Value("\"\\\n\x01 é"), Value("\xFF"),
                          Value(List{{"L.b", "L.a"}}), Value(List{{}, {"L"}}), Value(DivertTarget{"f"}),
                          Value(Map{{2, Handle("Ghost", 9007199254740991)}, {"function", Array{"f", Null{}}}}),
                          Value(Record{"Point", {{"x", 1}, {"y", 2.5}}}), Value(Closure{"f", {Handle("Ghost", 1)}})));
  check_written_back(world.save());
}

TEST_CASE("a SaveState has the condition that a flow sleeps on") {
  Runtime runtime;
  const World world = runtime.world(story_of("=== bed\n-> END\n=== function f(x)\n~ return x")).start();
  const Closure condition{"f", {false}};
  const Save save =
      world.spawn({.asleep_until = WakeCondition{condition, "bed", WakePolicy::EveryTime}}).save_flow_state().get();
  check_written_back(save);
  CHECK(read_save_state(save.json).flow.value().wake == SavedWake{condition, DefinitionId::place("bed"), true});
}

TEST_CASE("a global keeps a function's missing result until the host changes it") {
  DirectWorld world = direct(story_of("VAR v = 0\n~ v = f()\n=== function f()\n~ return")).start();
  world.spawn().advance();
  check_written_back(world.save());
  SaveState state = read_save_state(world.save().json);
  CHECK(state.globals.at("v").is<Null>());
  CHECK(state.void_globals == std::set<std::string>{"v"});
  state.globals["v"] = 3;
  world.load(to_save(state).json);
  CHECK(world.get("v") == Value(3));
}

TEST_CASE("a SaveState keeps rare members and unknown ones") {
  const boost::json::object saved = rare_members();
  SaveState state = read_save_state(boost::json::serialize(saved));
  CHECK(boost::json::parse(to_save(state).json) == saved);
  CHECK(state.globals.at("way") == Value(DivertTarget{"forest.clearing"}));
  CHECK(state.globals.at("lost") == Value(DivertTarget{"$01_00000000000002"}));
  CHECK(state.suspended.value().position.value().operands ==
        std::vector<SavedValue>{SavedVoid{}, Value(), SavedTag{"a"}, SavedRef{"way"}, SavedRef{"x", 0}});
  CHECK(state.suspended->choices.at(0).fork == DefinitionId::parse("$01_00000000000004"));

  CHECK(to_save(state).tokens == std::vector<Handle>{{"Pet", 5}, {"Pet", 6}});
  state.carried.globals.erase("pet");
  CHECK(to_save(state).tokens == std::vector<Handle>{{"Pet", 6}});
  state.carried = {};
  CHECK(!boost::json::parse(to_save(state).json).as_object().contains("carried"));
}

TEST_CASE("a flow goes on with what a host changed in its SaveState") {
  SaveState state = read_save_state(read_save(golden("world-1.json")));
  state.globals["tide"] = 40;
  SaveState& trader = state.flows.at(1);
  trader.globals["purse"] = 10;
  trader.flow.value().key = "\xFF";
  trader.suspended.value().position.value().operands.at(0) = 100;
  std::swap(state.flows[0], state.flows[2]);

  DirectWorld world = golden_harbour();
  DirectLoad game = world.load(to_save(state).json);
  CHECK_THAT(game.loaded.losses(), Catch::Equals(Texts{}));
  DirectFlow& flow = game.flows.at(1);
  CHECK(flow.key() == "\xFF");
  CHECK(flow.resolve(flow.last_turn().call.value(), 2).text() == "She says 103.\nThe gulls cry.\n");
  CHECK(flow.get("purse") == Value(11));
  CHECK(world.get("tide") == Value(41));
}

TEST_CASE("a SaveState that a host builds from nothing loads") {
  SaveState state;
  state.globals["gold"] = 9;
  state.turn_index = 4;
  state.visits = {{.id = DefinitionId::place("forest"), .count = 2}, {.id = DefinitionId::place("cave"), .count = 3}};
  Resumed game("VAR gold = 0\n{gold} {forest} {cave} {TURNS()}\n=== forest\n-> END\n=== cave\n-> END",
               to_save(state).json);
  CHECK(game.flow.advance().text() == "9 2 3 4\n");
}

TEST_CASE("a host can name, in a SaveState, a place that the save never mentioned") {
  constexpr std::string_view source =
      "#@module(m)\nVAR way = 0\n* [Go] {cave}\n-> way\n=== cave\nDark.\n-> END\n=== pit\nDeep.\n-> END";
  SaveState state = read_save_state(saved_after(source, {}));
  state.globals["way"] = DivertTarget{"pit"};
  state.visits.push_back({DefinitionId::place("cave"), "cave", 5});
  CHECK(Resumed(source, to_save(state).json).flow.choose(0).text() == "5\nDeep.\n");
}

TEST_CASE("an entry's SaveState gains no member that the host did not set") {
  Runtime runtime;
  const World world = runtime.world(Story::load(golden("story.ink"))).kind(Timer{}).async("haggle").start();
  world.load(read_save(golden("world-1.json"))).get();
  const WorldEntries stored = world.save_entries().get();
  for (const auto& [name, entry] : stored.entries) check_written_back(entry);

  SaveState tide = read_save_state(stored.entries.at("globals/tide").json);
  tide.globals["tide"] = 8;
  world.load_entries({to_save(tide).json}).get();
  CHECK(world.get("tide").get() == Value(8));
  tide.turn_index = 2;
  CHECK(read_save_state(to_save(tide).json).turn_index == 2);
}

TEST_CASE("a SaveState takes null for a member that is left out") {
  const SaveState state = read_save_state(R"({"version": 1, "suspended": null,
                                              "visits": [{"id": "$01_3a1e91fc923848", "path": null, "count": 1}]})");
  CHECK(to_save(state).json == R"({"version":1,"visits":[{"id":"$01_3a1e91fc923848","count":1}]})");
}

TEST_CASE("a SaveState is not read from ink's save or a damaged one") {
  const auto refusal = [](std::string_view text) {
    const Error error = error_of([&] { read_save_state(text); }).value();
    CHECK(error.code() == ErrorCode::BadSave);
    return std::string(error.what());
  };
  CHECK_THAT(refusal(read_save(golden("inkjs-10.json"))), Catch::Contains("load it into that story and save it again"));
  CHECK_THAT(refusal(R"({"version": 99})"), Catch::Contains("newer"));
  CHECK_THAT(refusal(R"({"version": 1, "flows": [{"visits": [{"id": "cave", "count": 1}]}]})"),
             Catch::Contains("flows[0].visits[0].id must be an id"));
  CHECK_THAT(refusal(R"({"version": 1, "globals": {"v": {"Tag": "a"}}})"), Catch::Contains("globals.v.Tag"));
  CHECK(code_of([] { read_save_state(R"({"version": 1})", {.file_bytes = 4}); }) == ErrorCode::Limit);
}

TEST_CASE("a damaged save is refused, or gives a SaveState that comes back equal") {
  const boost::json::value whole =
      GENERATE(boost::json::value(rare_members()), boost::json::parse(read_save(golden("world-1.json"))));
  std::mt19937 random(1);
  int taken = 0;
  for (int round = 0; round < 500; ++round) {
    const std::string text = fuzz::damaged(whole, random);
    CAPTURE(text);
    SaveState state;
    if (const auto code = code_of([&] { state = read_save_state(text); })) {
      CHECK(code == ErrorCode::BadSave);
      continue;
    }
    ++taken;
    // Writing puts counts and flows in order, so the first copy may differ from the state.
    const SaveState ordered = read_save_state(to_save(state).json);
    CHECK(read_save_state(to_save(ordered).json) == ordered);
  }
  CHECK(taken > 100);
  CHECK(taken < 500);
}

}  // namespace saves
