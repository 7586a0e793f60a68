// One game, played in ticks, must come out the same however its messages interleave.

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include <troupe/frame_loop.hpp>
#include <troupe/timer.hpp>

#include "simulation/support.hpp"

namespace simulation::ticks {

constexpr std::string_view source = R"(
INCLUDE troupe.ink
EXTERNAL timer_start(seconds)
EXTERNAL log(n)
EXTERNAL new_lamp()
EXTERNAL turn_up(lamp)
EXTERNAL brightness(lamp)
EXTERNAL lamps()
EXTERNAL ask(n)
VAR count = 0
VAR stock = 2
VAR alarm = false
VAR lamp = 0
=== day
~ count++
-> square
=== square
~ think(THOUGHT)
Count {count}, stock {stock}, lamp {brightness(lamp)} of {lamps()}.
{RANDOM(1, 11):
- 1: -> shop
- 2: ~ stock += log(stock) % 3
- 3: ~ alarm = not alarm
- 4: -> wait_until(-> is_alarm) ->
- 5: -> wait_for_timer(timer_start(RANDOM(1, 3))) ->
- 6: ~ lamp = new_lamp()
- 7: ~ turn_up(lamp)
- 8: -> wait_until(troupe_bind(-> brighter_than, brightness(lamp))) ->
- 9: Asked {ask(count)}.
- 10: ~ log(0)
- else: Broke {1 / (stock % 2)}.
}
+ [work] -> day
+ [stroll] -> square
+ [shop] -> shop
+ [rest] -> DONE
=== shop
+ {stock > 0} [buy]
  ~ stock--
  Bought, {stock} left.
  -> square
=== watch
~ log(-1)
The watch turns out at {count}. -> DONE
=== function is_alarm
~ return alarm
=== function brighter_than(level)
~ return brightness(lamp) > level
=== function think(rounds)
{rounds > 0:
  ~ think(rounds - 1)
}
)";

/// Thought changes nothing, but enough of it makes a step long.
Story story_with(int thought) { return Story::from_source(fmt::format("CONST THOUGHT = {}\n{}", thought, source)); }

struct Game {
  std::string record;
  int refused_picks = 0;
  int wakings = 0;
  std::ptrdiff_t run_ahead = 0;
};

Game play(const Story& story, std::uint64_t game_seed, std::uint64_t interleaving) {
  Game game;
  Dice moves_dice(game_seed);
  Dice pump_dice(interleaving);
  int logged = 0;
  bool pumping = false;
  TestRuntime runtime(interleaving);
  if (interleaving % 2 == 0) runtime.allow_shortcuts();
  FrameLoop loop;
  const bool pinned = interleaving % 2 == 0;
  const auto note = [&](const Call& call, std::string_view what, bool on_loop) {
    if (on_loop && !pumping) throw std::logic_error("a pinned binding ran outside its loop");
    game.record += fmt::format("{} by {}\n", what, static_cast<int>(call.flow()));
  };
  const World world =
      runtime.world(story)
          .policy(game_seed % 4 == 0 ? WorldPolicy::shared() : WorldPolicy::globals())
          .lockstep()
          .seed(game_seed)
          .kind(Timer{})
          .kind(Lamps{}, pinned ? pinned_to(loop) : Pinned{})
          .action(
              "log",
              [&](Call& call, int number) { return note(call, fmt::format("log {}", number), pinned), ++logged; },
              pinned ? pinned_to(loop) : Pinned{})
          .action("new_lamp",
                  [&](Call& call, Registry<Lamps>& lamps) { return note(call, "new", pinned), lamps.mint({}); })
          .action("turn_up", [&](Call& call, Lamp& lamp) { note(call, "up", pinned), ++lamp.brightness; })
          .query(
              "brightness", [](const Lamp& lamp) { return lamp.brightness; }, if_dead(0))
          .query("lamps", [](const Registry<Lamps>& lamps) { return lamps.size(); })
          .async("ask")
          .on_event([&](const Event& event) { game.wakings += event.woke ? 1 : 0; })
          .start();
  world.observe("", [&](const VariableChange& change) {
    if (!change.value.is<Handle>()) game.record += change.name + " = " + to_string(change.value) + "\n";
  });
  for (int count = 0; count < 6; ++count) world.spawn("day");
  const FlowId watch =
      world.spawn({.knot = "watch", .asleep_until = WakeCondition{{"is_alarm"}, "watch", WakePolicy::EveryTime}}).id();

  std::vector<Move> moves;
  for (int tick = 0; tick < 25; ++tick) {
    runtime.advance_clock(500ms);
    if (moves_dice.one_in(6)) world.set("stock", 1, StaleChoices::Recheck);
    if (moves_dice.one_in(8)) world.spawn("day");
    Future<TickResult> ticked = world.tick(std::exchange(moves, {}), game_seed % 3 == 0 ? Pace::Line : Pace::Turn);
    while (!ticked.ready()) {
      if (!pump_dice.one_in(4) && runtime.step()) continue;
      pumping = true;
      const bool pumped = loop.pump(0ns) > 0;
      pumping = false;
      if (!pumped && !runtime.step()) FAIL("the tick never ended");
    }
    const TickResult result = ticked.get();
    for (const Turn& turn : result.turns) {
      game.record += fmt::format("tick {}, flow {} {}\n", tick, static_cast<int>(turn.id.flow), describe(turn));
      game.refused_picks += turn.pick_refused ? 1 : 0;
      if (!turn.choices.empty()) moves.emplace_back(moves_dice.among(turn.choices).pick);
      if (turn.call) moves.emplace_back(ResolveMove{turn.id, tick});
      if (turn.ended() && turn.id.flow != watch) moves.emplace_back(JumpMove{turn.id.flow, "day"});
    }
    for (const RefusedMove& refused : result.refused) FAIL(refused.error.what());
    for (const auto& [kind, retention] : world.retention()) game.record += fmt::format("{} {}\n", retention.live, kind);
  }
  game.run_ahead = std::ranges::count(runtime.trace(), "RunAhead", &Delivery::message);
  REQUIRE(runtime.errors().empty());
  REQUIRE(game.record.find("outside its loop") == std::string::npos);
  return game;
}

TEST_CASE("ticks give the same text, variables, actions and sweeps under every interleaving", "[ticks]") {
  const Story story = story_with(0);
  Game totals;
  for_each_seed(60, [&](std::uint64_t seed) {
    const Game first = play(story, seed, seed * 8);
    for (std::uint64_t other = 1; other < 5; ++other)
      REQUIRE(play(story, seed, seed * 8 + other).record == first.record);
    REQUIRE(first.record != std::exchange(totals.record, first.record));
    totals.refused_picks += first.refused_picks;
    totals.wakings += first.wakings;
  });
  CHECK(totals.wakings > 0);
  CHECK(totals.refused_picks > 0);
}

TEST_CASE("long steps that run ahead of their turn give what short ones give in order", "[ticks]") {
  const Story brief = story_with(0);
  const Story thoughtful = story_with(300);
  std::ptrdiff_t games = 0;
  std::ptrdiff_t run_ahead = 0;
  for_each_seed(60, [&](std::uint64_t seed) {
    const Game in_order = play(brief, seed, seed * 8);
    REQUIRE(in_order.run_ahead == 0);
    for (std::uint64_t other = 1; other < 3; ++other) {
      const Game game = play(thoughtful, seed, seed * 8 + other);
      REQUIRE(game.record == in_order.record);
      ++games;
      run_ahead += game.run_ahead;
    }
  });
  CHECK(run_ahead > 10 * games);
}

TEST_CASE("a step that comes to a World write waits for its turn, even if it then writes nothing", "[ticks]") {
  const auto [thought, attempt, said] = GENERATE(table<int, const char*, const char*>({
      {0, "{LIST_RANDOM(bag)}", "apple\n"},
      {300, "{LIST_RANDOM(bag)}", "apple\n"},
      {300, "{RANDOM(1, LIST_COUNT(bag))}", "1\n"},
  }));
  const Story story = Story::from_source(fmt::format(R"(
LIST bag = apple
-> DONE
=== give
+ [Go]
  ~ bag += apple
  -> END
=== take
~ think({})
+ [Go]
  {}
  -> END
=== function think(rounds)
{{rounds > 0:
  ~ think(rounds - 1)
}}
)",
                                                     thought, attempt));
  WorldPolicy policy = WorldPolicy::globals();
  policy.random = Scope::World;
  TestRuntime runtime(1);
  const World world = runtime.world(story).policy(policy).lockstep().start();
  world.spawn("give");
  world.spawn("take");
  const TickResult offers = world.tick().get();
  std::vector<Move> moves;
  moves.reserve(offers.turns.size());
  for (const Turn& turn : offers.turns) moves.emplace_back(turn.choices.at(0).pick);
  CHECK(world.tick(moves).get().turns.at(1).text() == said);
}

TEST_CASE("each increment in a tick counts", "[ticks]") {
  const Story story = Story::from_source("VAR x = 0\nSaw {x}.\n~ x++\n-> END");
  for_each_seed(50, [&](std::uint64_t seed) {
    TestRuntime runtime(seed);
    const World world = runtime.world(story).lockstep().start();
    for (int count = 0; count < 5; ++count) world.spawn();
    std::string said;
    const TickResult result = world.tick().get();
    for (const Turn& turn : result.turns) said += turn.text();
    CHECK(said == "Saw 0.\nSaw 1.\nSaw 2.\nSaw 3.\nSaw 4.\n");
    CHECK(world.get("x").get() == 5);
  });
}

}  // namespace simulation::ticks
