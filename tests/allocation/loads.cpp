// Running out of memory in a load, a reload, a tick, or while an event is queued.

#include <chrono>
#include <cstdlib>
#include <functional>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include <troupe/troupe.hpp>

#include "support.hpp"

namespace allocation::loads {

using namespace troupe;
using namespace std::chrono_literals;

const Story& inn(bool edited = false) {
  static const std::string source = R"(
EXTERNAL coin()
EXTERNAL toast(what)
EXTERNAL ask()
VAR rounds = 0
VAR till = 0
=== guest
~ temp purse = coin()
~ till = coin()
~ toast(purse)
+ [Drink] -> END
=== waiter
{ask()} -> END
=== drinker
~ rounds++
~ toast(rounds)
-> END
=== reader
{rounds} -> END
=== function closing
~ return rounds > 9
)";
  static const Story story = Story::from_source(source);
  static const Story patched = Story::from_source("VAR added = 1\n" + source);
  return edited ? patched : story;
}

struct Inn {
  World start(bool lockstep = false) {
    auto builder = runtime.world(inn());
    if (lockstep) builder.lockstep();
    builder.seed(1).events_to(loop).kind(Coin{}).action("coin", [](Registry<Coin>& coins) { return coins.mint(5); });
    return builder.cue("toast", [](const Value& /*what*/) {}, pinned_to(loop)).async("ask", [] {}).start();
  }

  std::size_t toasts() {
    std::size_t count = 0;
    loop.drain([&](Event& event) { count += std::get<Turn>(event.what).cues.size(); });
    return count;
  }

  FrameLoop loop;
  Runtime runtime{{.threads = 1}};
};

/// Two moments of one world. Each has flows, resources and waiting cues that the other lacks.
struct Moments {
  Moments() {
    Inn game;
    const World world = game.start();
    const Flow guest = world.spawn({.knot = "guest", .key = "a guest with a long name"});
    guest.advance().get();
    const Flow waiter = world.spawn({.knot = "waiter", .key = "a waiter with a long name"});
    waiter.advance().get();
    world.spawn({.asleep_until = WakeCondition{{"closing"}, "drinker"}});
    first = world.save().get().json;
    flow = guest.save_flow_state().get().json;
    WorldEntries stored = world.save_entries().get();
    for (auto& [name, entry] : stored.entries) entries.push_back(std::move(entry.json));
    game.toasts();
    waiter.despawn().get();
    guest.jump("drinker").get();
    world.spawn("guest").advance().get();
    second = world.save().get().json;
  }

  std::string first;
  std::string second;
  std::string flow;
  std::vector<std::string> entries;
};

TEST_CASE("a load that runs out of memory anywhere is all or nothing") {
  const Moments moments;
  Inn game;
  const auto [name, request] = GENERATE_REF(table<std::string, std::function<Future<LoadResult>(const World&)>>({
      {"a world", [&](const World& world) { return world.load(moments.first); }},
      {"entries", [&](const World& world) { return world.load_entries(moments.entries); }},
      {"a reload", [&](const World& world) { return world.reload(inn(true)); }},
      {"a flow", [&](const World& world) { return world.find(FlowId{1})->load_flow_state(moments.flow); }},
  }));
  INFO(name);
  const auto state_after = [&](const auto& change) {
    const World world = game.start();
    world.load(moments.second).get();
    const bool changed = change(world);
    world.collect().get();
    std::string state = world.save().get().json;
    REQUIRE(world.spawn("drinker").advance().get().status == Status::Ended);
    world.stop().get();
    game.toasts();
    return std::pair(changed, std::move(state));
  };
  const std::string loaded =
      state_after([&, load = request](const World& world) { return load(world).result().ok(); }).second;
  REQUIRE(loaded != moments.second);
  for_each_failure([&, load = request](Failure& failure) {
    const auto [changed, state] =
        state_after([&](const World& world) { return try_request(failure, [&] { return load(world); }).has_value(); });
    REQUIRE(state == (changed ? loaded : moments.second));
  });
}

TEST_CASE("a tick that runs out of memory fails whole, or accounts for each move") {
  Inn game;
  for_each_failure([&](Failure& failure) {
    const World world = game.start(true);
    world.spawn("reader");
    world.tick().get();
    const std::vector<Move> moves{JumpMove{FlowId{1}, "nowhere"}, JumpMove{FlowId{9}, "reader"}};
    const auto result = try_request(failure, [&] { return world.tick(moves); });
    REQUIRE((result ? result->value() : world.tick(moves).get()).refused.size() == 2);
    world.stop().get();
  });
}

TEST_CASE("a turn that is answered has its event and its cues queued, whichever allocation fails") {
  Inn game;
  for_each_failure([&](Failure& failure) {
    const World world = game.start();
    const Flow flow = world.spawn("drinker");
    const auto turn = try_request(failure, [&] { return flow.advance(); });
    if (turn) REQUIRE(game.loop.queued_events() == 1);
    REQUIRE(game.toasts() == (turn ? turn->value().cues.size() : 0));
    REQUIRE(flow.jump("drinker").get().status == Status::Ended);
    world.stop().get();
    REQUIRE(game.toasts() == 1);
  });
}

}  // namespace allocation::loads
