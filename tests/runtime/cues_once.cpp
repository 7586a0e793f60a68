// Cues and async calls reach the host once, across saves, loads and reloads.

#include <algorithm>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include <troupe/save_state.hpp>

#include "fixture.hpp"

namespace troupe::test::cues_once {

using Numbers = std::vector<int>;

Story quest(const std::string& edit = "") {
  return lamp_story(R"(
EXTERNAL grant_xp(n)
EXTERNAL show(l)
EXTERNAL ask()
EXTERNAL bow()
VAR granted = 0
- (top)
+ [Fight]
  ~ granted++
  ~ grant_xp(granted)
  Won.
  -> top
=== light
~ show(lamp("red"))
-> END
=== riddle
It is {ask()}.
-> END
=== function manners
~ bow()
)" + edit);
}

/// A game that takes its cues from events, or through pinned functions.
struct Game {
  Game(TestRuntime& runtime, bool pinned) : pinned(pinned), world(start(runtime)) {}

  World start(TestRuntime& runtime) {
    auto builder = runtime.world(quest());
    builder.events_to(loop).kind(Lamp{&drops});
    builder.async("ask", [this](Resolver resolver) { asked.push_back(std::move(resolver)); }, pinned_to(loop));
    builder.action("bow", [this] { xp.push_back(0); }, pinned_to(loop));
    if (!pinned) return builder.cue("grant_xp").cue("show").start();
    builder.cue("grant_xp", [this](int amount) { xp.push_back(amount); }, pinned_to(loop));
    return builder.cue("show", [this](Handle lamp) { shown.push_back(std::move(lamp)); }, pinned_to(loop)).start();
  }

  /// It does not look at `superseded`, as a careless game would not.
  std::size_t drain(FrameLoop::Budget budget = FrameLoop::Budget::max()) {
    const auto handle = [&](Event& event) {
      superseded += event.superseded ? 1 : 0;
      if (pinned) return;
      for (const Cue& cue : std::get<Turn>(event.what).cues) {
        if (cue.name == "grant_xp") xp.push_back(cue.arguments[0].as<int>());
        if (cue.name == "show") shown.push_back(cue.arguments[0].as<Handle>());
      }
    };
    return loop.drain(handle, budget);
  }

  Flow fight(const std::string& key = "hero") const {
    const Flow flow = world.spawn({.key = key});
    flow.choose(flow.advance().get().choices[0]).get();
    return flow;
  }

  bool pinned;
  int drops = 0;
  int superseded = 0;
  Numbers xp;
  std::vector<Handle> shown;
  std::vector<Resolver> asked;
  FrameLoop loop;
  World world;
};

TEST_CASE("a cue that waits at a save is delivered once in the running game, and once in one that loads") {
  const bool pinned = GENERATE(false, true);
  TestRuntime runtime;
  Game running(runtime, pinned);
  const Flow hero = running.fight();
  running.fight("extra").despawn().get();
  const Save save = running.world.save().get();
  const Save own = hero.save_flow_state().get();
  CHECK(running.xp.empty());
  running.drain();
  CHECK(running.xp == Numbers{1, 2});
  CHECK(read_save_state(running.world.save().get().json).cues.empty());

  Game loaded(runtime, pinned);
  loaded.world.load(save.json).get();
  CHECK(loaded.world.save().get().json == save.json);
  loaded.drain();
  CHECK(loaded.xp == Numbers{1, 2});

  Game visited(runtime, pinned);
  visited.world.spawn_saved(own.json, "guest").get();
  visited.drain();
  CHECK(visited.xp == Numbers{1});
}

TEST_CASE("a load replaces the waiting cues with those of its save") {
  const bool pinned = GENERATE(false, true);
  TestRuntime runtime;
  Game game(runtime, pinned);
  const Flow hero = game.fight();
  const std::string world_save = game.world.save().get().json;
  const std::string flow_save = hero.save_flow_state().get().json;
  hero.choose(hero.last_turn().get().choices[0]).get();
  Numbers expected{1};
  SECTION("of the world, even if the game drains meanwhile") {
    Future<LoadResult> loading = game.world.load(world_save);
    while (!loading.ready()) {
      game.drain();
      runtime.step();
    }
  }
  SECTION("of the flow, which leaves other flows' alone") {
    game.fight("friend");
    hero.load_flow_state(flow_save).get();
    expected = {1, 3};
  }
  SECTION("of a flow that was despawned and comes back, which only avoids repeats") {
    hero.despawn().get();
    game.world.spawn_saved(flow_save, "hero").get();
    expected = {1, 2};
  }
  game.drain();
  std::ranges::sort(game.xp);
  CHECK(game.xp == expected);
}

TEST_CASE("the handle in a saved cue is alive when it is delivered, and is dropped afterwards") {
  const bool pinned = GENERATE(false, true);
  const bool whole = GENERATE(false, true);
  TestRuntime runtime;
  Game running(runtime, pinned);
  const Flow flow = running.world.spawn("light");
  flow.advance().get();
  running.world.collect().get();
  const Save save = whole ? running.world.save().get() : flow.save_flow_state().get();
  CHECK(to_save(read_save_state(save.json)).tokens == save.tokens);

  Game loaded(runtime, pinned);
  if (whole)
    loaded.world.load(save.json).get();
  else
    loaded.world.spawn_saved(save.json, "").get();
  loaded.world.collect().get();
  loaded.drain();
  REQUIRE(loaded.shown.size() == 1);
  const Handle lamp(loaded.shown[0].kind(), loaded.shown[0].id());
  loaded.world.collect().get();
  CHECK(loaded.world.registry<Lamp>().contains(lamp).get());
  loaded.shown.clear();
  loaded.world.collect().get();
  CHECK(!loaded.world.registry<Lamp>().contains(lamp).get());
}

TEST_CASE("a world with no way to deliver a saved cue carries it along") {
  TestRuntime runtime;
  Game running(runtime, GENERATE(false, true));
  running.fight();
  DirectWorld deaf = direct(quest()).kind(Lamp{}).cue("grant_xp").cue("show").async("ask").action("bow", [] {}).start();
  const std::string save = running.world.save().get().json;
  const auto loaded = deaf.load(save);
  CHECK_THAT(loaded.loaded.report.carried.at(0), Catch::Contains("'grant_xp'"));
  Game later(runtime, false);
  later.world.load(deaf.save().json).get();
  later.drain();
  CHECK(later.xp == Numbers{1});
}

TEST_CASE("a reload supersedes no event, cue or pick, and leaves an async call alone") {
  TestRuntime runtime;
  Game game(runtime, GENERATE(false, true));
  const Flow hero = game.fight();
  const Turn offer = hero.last_turn().get();
  game.world.spawn("riddle").advance().get();
  if (GENERATE(false, true)) game.loop.pump();
  game.world.reload(quest("=== epilogue\nFin. -> END")).get();
  CHECK(game.drain() == 3);
  CHECK(game.superseded == 0);
  CHECK(game.xp == Numbers{1});
  CHECK(!game.world.superseded(offer.id));
  CHECK(hero.choose(offer.choices[0]).get().text() == "Won.\n");
  REQUIRE(game.asked.size() == 1);
  CHECK(!game.asked[0].flow().last_turn().get().call->resumed);
  CHECK(game.asked[0].resolve("a man").get().text() == "It is a man.\n");
}

TEST_CASE("a reload refuses a pick whose offer it changed, in direct play too") {
  DirectWorld world = direct(ink("-> a\n=== a\n* [Go] Gone. -> END\n=== b\n* [Stay] -> END")).start();
  DirectFlow same = world.spawn({.knot = "a"});
  DirectFlow other = world.spawn({.knot = "b"});
  const Pick go = same.advance().choices[0].pick;
  const Pick stay = other.advance().choices[0].pick;
  world.reload(ink("-> a\n=== a\n* [Go] Gone. -> END\n=== b\n* [Flee] -> END\n* [Stay] -> END"));
  CHECK(same.choose(go).text() == "Gone.\n");
  CHECK_THROWS_WITH(other.choose(stay), Catch::Contains("ask it for its last turn"));
}

TEST_CASE("a pinned async call is made on the loop, once for each time that it is announced") {
  TestRuntime runtime;
  Game game(runtime, true);
  CHECK(game.world.spawn("riddle").advance().get().status == Status::Waiting);
  game.world.load(game.world.save().get().json).get();
  CHECK(game.asked.empty());
  game.drain();
  REQUIRE(game.asked.size() == 1);
  CHECK(game.asked[0].resumed());
  CHECK(game.asked[0].resolve(4).get().text() == "It is 4.\n");
}

TEST_CASE("a save that one pinned cue asks for has the cues after it") {
  TestRuntime runtime;
  FrameLoop loop;
  std::optional<Flow> flow;
  Future<Save> save;
  int granted = 0;
  const World world =
      runtime.world(ink("EXTERNAL sound()\nEXTERNAL autosave()\nEXTERNAL grant()\n~ sound()\n~ autosave()\n~ grant()"))
          .events_to(loop)
          .cue(
              "sound", [] {}, pinned_to(loop))
          .cue(
              "autosave", [&] { save = flow->save_flow_state(); }, pinned_to(loop))
          .cue(
              "grant", [&] { ++granted; }, pinned_to(loop))
          .start();
  flow = world.spawn();
  flow->advance();
  while (runtime.step()) continue;
  loop.drain([](Event& /*event*/) {});
  CHECK(granted == 0);
  CHECK_THAT(save.get().json, Catch::Contains("grant"));
  loop.drain([](Event& /*event*/) {});
  CHECK(granted == 1);
}

TEST_CASE("a pinned cue runs before a later pinned action of its flow") {
  TestRuntime runtime;
  Game game(runtime, true);
  game.fight().call("manners").get();
  CHECK(game.xp == Numbers{1, 0});
  game.drain();
  CHECK(game.xp == Numbers{1, 0});
}

TEST_CASE("what a pinned cue throws is reported, and what a pinned async function throws fails its call") {
  TestRuntime runtime;
  FrameLoop loop;
  const auto fail = [] { throw std::runtime_error("no speaker"); };
  const Flow flow = runtime.world(ink("EXTERNAL ring()\nEXTERNAL ask()\n~ ring()\n{ask()}"))
                        .events_to(loop)
                        .cue("ring", fail, pinned_to(loop))
                        .async("ask", fail, pinned_to(loop))
                        .start()
                        .spawn();
  flow.advance().get();
  CHECK(loop.pump() == 2);
  CHECK(runtime.errors() == Texts{"the cue 'ring' of flow 1 failed: no speaker"});
  CHECK_THAT(flow.last_turn().get().error, Catch::Contains("'ask' failed: no speaker"));
}

TEST_CASE("whenever a game saves, loads, reloads and drains, it is granted each reward once") {
  for (const std::uint64_t seed : testing::seeds(30)) {
    INFO("seed " << seed);
    std::mt19937_64 dice(seed);
    TestRuntime runtime(seed);
    Game game(runtime, seed % 2 == 0);
    const std::vector flows{game.fight("a"), game.fight("b"), game.fight("c")};
    const auto finish = [&](auto future) {
      while (!future.ready()) dice() % 2 == 0 ? void(runtime.step()) : void(game.drain(FrameLoop::Budget::zero()));
      return future.get();
    };
    Numbers saved_xp = game.xp;
    std::string saved = game.world.save().get().json;
    for (int move = 0; move < 40; ++move) {
      const Flow& flow = flows[dice() % flows.size()];
      switch (dice() % 8) {
      case 0:
        saved_xp = game.xp;
        saved = finish(game.world.save()).json;
        break;
      case 1:
        game.xp = saved_xp;
        finish(game.world.load(saved));
        break;
      case 2: finish(game.world.reload(game.world.story())); break;
      case 3: game.drain(FrameLoop::Budget::zero()); break;
      default: flow.choose(flow.last_turn().get().choices[0]);
      }
    }
    runtime.settle();
    game.drain();
    Numbers expected(game.world.get("granted").get().as<int>());
    std::iota(expected.begin(), expected.end(), 1);
    std::ranges::sort(game.xp);
    REQUIRE(game.xp == expected);
  }
}

}  // namespace troupe::test::cues_once
