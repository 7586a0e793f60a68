// What a save holds, that it always means the same, and that no damage to it gets past the load.

#include <cmath>
#include <random>

#include <boost/json/parse.hpp>

#include "align/excerpt.hpp"
#include "fuzz/damage.hpp"
#include "save/definition_id.hpp"
#include "support.hpp"

namespace saves {
namespace json = boost::json;

TEST_CASE("ids are bevy-brink's") {
  using enum save::IdTag;
  CHECK(to_string(save::definition_id(Variable, "", "gold")) == "$02_2473253812a959");
  CHECK(to_string(save::definition_id(Address, "", "forest.clearing")) == "$01_3a1e91fc923848");
  CHECK(to_string(save::definition_id(Address, "quest", "ambush")) == "$01_a8be5ac878b8b9");
}

TEST_CASE("a save has the fields of a SaveState") {
  DirectFlow flow(story_of(R"(
VAR gold = 3
-> forest.clearing
=== forest
= clearing
+ [Stay {TURNS_SINCE(-> clearing)} {clearing}] -> clearing
+ [Leave] -> END
)"),
                  {.seed = 7});
  flow.advance();
  flow.choose(0);
  const json::object saved = json::parse(flow.save_flow_state().json).as_object();
  CHECK(saved.at("version") == 2);
  CHECK(saved.at("globals") == json::parse(R"({"gold": {"Int": 3}})"));
  CHECK(saved.at("global_ids") == json::parse(R"({"gold": "$02_2473253812a959"})"));
  CHECK(saved.at("visits").as_array().size() == 3);
  CHECK(std::ranges::count(saved.at("visits").as_array(),
                           json::parse(R"({"id": "$01_3a1e91fc923848", "path": "forest.clearing", "count": 1})")) == 1);
  CHECK(saved.at("turns").as_array().size() == 2);
  CHECK(std::ranges::count(saved.at("turns").as_array(),
                           json::parse(R"({"id": "$01_3a1e91fc923848", "path": "forest.clearing", "count": 0})")) == 1);
  CHECK(saved.at("turn_index") == 1);
  CHECK(saved.at("rng_seed") == 7);
  CHECK(saved.at("previous_random") == 0);
  CHECK(saved.contains("suspended"));
  take(flow, "Leave");
  CHECK(!json::parse(flow.save_flow_state().json).as_object().contains("suspended"));
}

TEST_CASE("a bare SaveState loads, without global_ids and with a null suspended") {
  Resumed game(
      "VAR gold = 0\n{gold} {forest} {TURNS()}\n=== forest\n-> END",
      R"({"version": 1, "globals": {"gold": {"Int": 9}}, "turns": [], "turn_index": 4, "rng_seed": 0, "suspended": null,
                   "visits": [{"id": ")" +
          to_string(save::definition_id(save::IdTag::Address, "", "forest")) +
          R"(", "count": 2}], "previous_random": 0})");
  CHECK(game.flow.advance().text() == "9 2 4\n");
}

TEST_CASE("a save that another JSON library has written again loads the same") {
  constexpr std::string_view source = "VAR v = 7\n* [Go] -> END";
  const std::string save = saved_after(source, {});
  std::string rewritten = save;
  for (const std::string number : {"\"version\":2", "\"Int\":7", "\"turn\":1"})
    rewritten.insert(rewritten.find(number) + number.size(), ".0\r\n");
  CHECK(Resumed(source, rewritten).flow.save_flow_state().json == save);
  rewritten.replace(rewritten.find(":7.0"), 4, ":7.5");
  CHECK(code_of([&] { Resumed(source, rewritten); }) == ErrorCode::BadSave);
}

TEST_CASE("every type of value comes back the same") {
  const Story story = story_of("LIST L = a, b\nVAR v = 0\n=== function f(x)\n~ return x");
  const Value value = GENERATE(
      Value(), Value(true), Value(INT32_MIN), Value(0.1F), Value(7.038531e-26F), Value(3.4028235e38F), Value(-INFINITY),
      Value(2.0F), Value("\"\\\n\x01 é \xFF"), Value(List{{"L.a", "L.b"}}), Value(DivertTarget{"f"}),
      Value(Handle("Ghost", 9007199254740991)), Value(Map{{2, "two"}, {"a", Array{1, Null{}}}, {"\xC3\xA9", Map{}}}),
      Value(Record{"Point", {{"x", 1}, {"y", 2.5}}}), Value(Closure{"f", {List{{"L.b"}}}}));
  DirectFlow flow(story);
  flow.set("v", value);
  const std::string saved = flow.save_flow_state().json;
  const Resumed game(story, saved);
  CHECK(game.flow.get("v") == value);
  CHECK(game.flow.save_flow_state().json == saved);
}

TEST_CASE("NaN, minus zero and an empty list's origins come back") {
  const Story story = story_of("LIST L = a, b\nVAR nan = 0\nVAR zero = 0\nVAR none = 0\n{LIST_ALL(none)}");
  DirectFlow flow(story);
  flow.set("nan", NAN);
  flow.set("zero", -0.0F);
  flow.set("none", List{{}, {"L"}});
  Resumed game(story, flow.save_flow_state().json);
  CHECK(std::isnan(game.flow.get("nan").as<float>()));
  CHECK(std::signbit(game.flow.get("zero").as<float>()));
  CHECK(game.flow.advance().text() == "a, b\n");
}

TEST_CASE("the deepest value that a story may hold comes back under the default limits") {
  const Story story = story_of("VAR v = 0");
  Value value = 0;
  for (std::uint32_t depth = 0; depth < Limits{}.collection_depth; ++depth) value = Record{"Box", {{"in", value}}};
  DirectFlow flow(story);
  flow.set("v", value);
  const std::string saved = flow.save_flow_state().json;
  CHECK(Resumed(story, saved).flow.get("v") == value);
  CHECK(summarize_save(saved).flows.size() == 1);
  const auto load_with = [&](const Limits& limits) {
    return code_of(
        [&] { direct(story).policy(WorldPolicy::isolated()).limits(limits).start().spawn().load_flow_state(saved); });
  };
  CHECK(load_with({.collection_depth = 127}) == ErrorCode::Limit);
  CHECK(load_with({.collection_items = 127}) == ErrorCode::Limit);
  CHECK(load_with({.string_bytes = 2}) == ErrorCode::Limit);
  CHECK(load_with({.string_bytes = 3, .collection_items = 128}) == std::nullopt);
}

TEST_CASE("a choice that a divert led straight to counts the same visits after a load") {
  constexpr std::string_view source = "<- bare\n+ [Stay] -> END\n=== bare\n+ ->\n- {bare} -> END";
  DirectFlow flow(story_of(source));
  flow.advance();
  const std::string saved = flow.save_flow_state().json;
  CHECK_THAT(saved, Catch::Contains(R"("text":"","visits":)"));
  CHECK(Resumed(source, saved).flow.save_flow_state().json == saved);
}

TEST_CASE("places keep their own counts in JSON that gives two of them one name") {
  const Story story = Story::from_json(R"({"inkVersion":21,"root":[[{"->":"hall"},["done",{"#n":"hall"}],null],"done",
      {"hall":[["^Hall.","done",null],{"#f":1}]}]})");
  DirectFlow flow(story);
  flow.advance();
  CHECK(Resumed(story, flow.save_flow_state().json).flow.visits("hall") == 1);
}

TEST_CASE("a flow is saved inside a sequence whose own code is not what a compiler writes") {
  const Story story = Story::from_json(R"({"inkVersion":21,"root":[[["ev","visit",1,"MIN","/ev",
      "ev",7,"/ev",{"temp=":"n"},"^One.","\n",["^Two.","\n",null],"ev","du",0,"==","/ev",{"->":".^.s0","c":true},"nop",
      {"s0":["pop","^Three.","\n","done",null],"#f":5}],"done",null],"done",null]})");
  DirectFlow flow(story);
  CHECK(flow.advance(Pace::Line).text() == "One.\n");
  CHECK(Resumed(story, flow.save_flow_state().json).flow.advance(Pace::Turn).text() == "Two.\nThree.\n");
}

TEST_CASE("an outline is refused if it links to before the story's start") {
  std::string text;
  align::append_record(text, {.kind = story::Element::Kind::Scope, .id = 1, .end = 2, .target = 0});
  REQUIRE(align::read_excerpt(text));
  constexpr std::size_t id_digit = 2;
  text[id_digit] = '0';
  CHECK(!align::read_excerpt(text));
}

std::string maze() { return read_save(TROUPE_TESTS_DIR "/save/maze.ink"); }

Turn step_at_random(DirectFlow& flow, std::uint32_t draw) {
  const Turn last = flow.last_turn();
  const Pace pace = draw % 3 == 0 ? Pace::Turn : Pace::Line;
  if (last.call) return flow.resolve(*last.call, static_cast<int>(draw % 5), pace);
  if (last.status == Status::Choosing) return flow.choose(draw / 3 % last.choices.size(), pace);
  return last.ended() ? flow.jump("top", {}, pace) : flow.advance(pace);
}

DirectWorld maze_world(const Story& story) {
  return direct(story).policy(WorldPolicy::isolated()).async("ask").limits({.step_jumps = 10'000}).start();
}

TEST_CASE("a flow that is saved and loaded at every step plays as one that is not") {
  const Story story = story_of(maze());
  // Another knot makes it another story, so each place is found by the outline that the save carries.
  const Story longer = story_of(maze() + "=== annex\nNew.\n-> END\n");
  for (const std::uint64_t seed : testing::seeds(8)) {
    INFO(testing::replay_hint(seed));
    std::mt19937 random(seed);
    DirectFlow steady = maze_world(story).spawn({.seed = 5});
    DirectFlow moved = maze_world(story).spawn({.seed = 5});
    for (int step = 0; step < 150; ++step) {
      const std::string saved = moved.save_flow_state().json;
      if (step % 2 == 0) REQUIRE(saved == steady.save_flow_state().json);
      moved = maze_world(step % 2 == 0 ? longer : story).spawn();
      const LoadResult loaded = moved.load_flow_state(saved);
      REQUIRE_THAT(loaded.losses(), Catch::Equals(Texts{}));
      REQUIRE_THAT(loaded.adjustments(), Catch::Equals(Texts{}));
      REQUIRE(testing::describe(moved.last_turn()) == testing::describe(steady.last_turn()));
      const auto draw = static_cast<std::uint32_t>(random());
      const Turn wanted = step_at_random(steady, draw);
      REQUIRE(wanted.error.empty());
      REQUIRE(testing::describe(step_at_random(moved, draw)) == testing::describe(wanted));
    }
  }
}

TEST_CASE("a damaged save is refused and changes nothing, or else gives a flow that plays and saves") {
  const Story story = story_of(maze());
  std::size_t refused = 0;
  std::size_t accepted = 0;
  for (const std::uint64_t seed : testing::seeds(20)) {
    INFO(testing::replay_hint(seed));
    std::mt19937 random(seed);
    DirectFlow source = maze_world(story).spawn({.seed = 5});
    DirectFlow flow = maze_world(story).spawn();
    for (int round = 0; round < 100; ++round) {
      step_at_random(source, random());
      const std::string before = flow.save_flow_state().json;
      const std::string damaged = fuzz::damaged(json::parse(source.save_flow_state().json), random);
      if (const auto code = code_of([&] { flow.load_flow_state(damaged); })) {
        ++refused;
        REQUIRE(code == ErrorCode::BadSave);
        REQUIRE(flow.save_flow_state().json == before);
        continue;
      }
      ++accepted;
      for (int step = 0; step < 4; ++step) {
        flow.load_flow_state(flow.save_flow_state().json);
        step_at_random(flow, random());
      }
    }
  }
  CHECK(refused > 0);
  CHECK(accepted > 0);
}

TEST_CASE("a save that is larger than any story may be loads under the default limits") {
  const Story story = story_of("VAR text = 0");
  DirectWorld world = direct(story).policy(WorldPolicy::isolated()).start();
  std::vector<DirectFlow> flows;
  while (flows.size() * Limits{}.string_bytes <= LoadLimits{}.file_bytes)
    flows.push_back(world.spawn({.locals = {{"text", std::string(Limits{}.string_bytes, 'a')}}}));
  CHECK(world.load(world.save().json).loaded.report.flows.size() == flows.size());
}

TEST_CASE("a cut, foreign, newer or oversized save names its fault") {
  const std::string good = saved_after("VAR v = 1\n* [Go] -> END", {});
  DirectFlow flow(story_of("VAR v = 1\n* [Go] -> END"));
  const auto message = [&](std::string_view save) -> std::string {
    return error_of([&] { flow.load_flow_state(save); }).value().what();
  };
  for (std::size_t size = 1; size < good.size(); ++size)
    REQUIRE_THAT(message(good.substr(0, size)), Catch::Contains("cut short"));
  CHECK_THAT(message(R"({"inkVersion": 21})"), Catch::Contains("not a save"));
  CHECK_THAT(message(R"({"version": 3})"), Catch::Contains("newer"));
  CHECK_THAT(message(R"({"inkSaveVersion": 11})"), Catch::Contains("8 to 10"));
  std::string wrong = good;
  CHECK_THAT(message(wrong.replace(wrong.find(R"({"Int":1})"), 9, R"({"Int":""})")),
             Catch::Contains("globals.v.Int must be"));
  std::string latin = good;
  CHECK_THAT(message(latin.replace(latin.find("Go"), 2, "\xE9")), Catch::Contains("another encoding"));
  CHECK(code_of([&] { flow.load_flow_state(good, {.limits = {.file_bytes = good.size() - 1}}); }) == ErrorCode::Limit);
  CHECK_NOTHROW(flow.load_flow_state(good, {.limits = {.file_bytes = good.size()}}));
  CHECK(code_of([&] { flow.load_flow_state(std::string(100'000, '[')); }) == ErrorCode::Limit);
  CHECK(flow.load_flow_state("\xEF\xBB\xBF" + good + "\r\n").report.flows.at(0).resumed);
}

}  // namespace saves
