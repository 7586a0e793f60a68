#include <set>

#include <catch2/catch.hpp>

#include <troupe/testing.hpp>
#include <troupe/timer.hpp>

namespace troupe {
namespace {

/// What a host would have stored, had it crashed after the latest record.
struct Journaled {
  void take(JournalRecord record) {
    for (const Recipe& recipe : record.recipes) alive.insert(recipe.token.id());
    for (const Handle& token : record.dropped) alive.erase(token.id());
    for (auto& [name, entry] : record.entries) saves[name] = std::move(entry);
    if (!record.entries.empty()) {
      consistent &= record.commit == ++commits;
    } else if (record.flow) {
      consistent &= record.commit <= commits;
    }
    if (record.flow && record.flow->save) {
      consistent &= record.flow->turn.id.number == ++turns[record.flow->key];
      saves[record.flow->key] = std::move(*record.flow->save);
    }
    for (const auto& [name, save] : saves) {
      for (const Handle& token : save.tokens) consistent &= alive.contains(token.id());
    }
  }

  std::map<std::string, Save> saves;
  std::map<std::string, std::uint64_t> turns;
  std::set<std::uint64_t> alive;
  std::uint64_t commits = 0;
  bool consistent = true;
};

TEST_CASE("the journal is one consistent moment after every record") {
  const Story story = Story::from_source(R"(
    EXTERNAL timer_start(seconds)
    VAR shelf = 0
    === put
    ~ shelf = timer_start(1)
    -> END
    === borrow
    ~ temp held = shelf
    + [Return it] -> END
  )");
  for (const std::uint64_t seed : testing::seeds(100)) {
    INFO(testing::replay_hint(seed));
    Journaled stored;
    testing::TestRuntime runtime(seed);
    const auto journal = [&](JournalRecord record) { stored.take(std::move(record)); };
    const World world = runtime.world(story).kind(Timer{}).journal(journal).start();
    std::vector<Future<Turn>> first_turns;
    for (const std::string key : {"a", "b", "c", "d"}) {
      const Flow flow = world.spawn({.knot = key < "c" ? "put" : "borrow", .key = key});
      first_turns.push_back(flow.advance());
      for (const char* knot : {"borrow", "put", "borrow", "put"}) flow.jump(knot);
    }
    first_turns.back().get();
    world.journaled().get();
    CHECK(stored.turns["d"] >= 1);

    runtime.settle();
    world.collect().get();
    CHECK(stored.consistent);
    CHECK(stored.commits == 10);
    CHECK(stored.alive == std::set{world.get("shelf").get().as<Handle>().id()});
    CHECK(stored.saves["c"].json == world.find("c")->save_flow_state(Recipes::Omit).get().json);
    CHECK(stored.saves["globals/shelf"].json == world.save_entries().get().entries["globals/shelf"].json);
  }
}

TEST_CASE("a loaded flow's recipes are in the journal before it wakes") {
  const Story story = Story::from_source(R"(
    INCLUDE troupe.ink
    EXTERNAL timer_start(seconds)
    VAR dawn = false
    ~ temp candle = timer_start(60)
    -> wait_until(-> is_dawn) ->
    + [Look] -> END
    === function is_dawn
    ~ return dawn
  )");
  for (const std::uint64_t seed : testing::seeds(20)) {
    INFO(testing::replay_hint(seed));
    std::vector<std::string> heard;
    testing::TestRuntime runtime(seed);
    const Flow sleeper = runtime.world(story).kind(Timer{}).start().spawn();
    sleeper.advance();
    const Save save = sleeper.save_flow_state().get();

    const auto journal = [&](const JournalRecord& record) {
      if (!record.recipes.empty()) heard.emplace_back("recipe");
      if (record.flow) heard.emplace_back(record.flow->waking ? "waking" : "request");
    };
    const World world = runtime.world(story).kind(Timer{}).journal(journal).start();
    world.set("dawn", true).get();
    const Flow flow = world.spawn();
    flow.load_flow_state(save.json).get();
    runtime.settle();
    flow.choose(flow.last_turn().get().choices.at(0)).get();
    CHECK(heard == std::vector<std::string>{"recipe", "waking", "request"});
  }
}

TEST_CASE("the journal says what a sleeper awaits") {
  const Story story = Story::from_source(R"(
    INCLUDE troupe.ink
    EXTERNAL timer_start(seconds)
    VAR rung = false
    VAR other = 0
    -> wait_until(-> heard) -> wait_for_timer(timer_start(5)) -> END
    === function heard
    ~ return rung
  )");
  std::optional<Awaited> awaited;
  testing::TestRuntime runtime;
  const auto journal = [&](const JournalRecord& record) {
    if (record.flow) awaited = record.flow->awaited;
  };
  const World world = runtime.world(story).kind(Timer{}).journal(journal).start();
  world.spawn().advance().get();
  CHECK(awaited.value().entries == std::vector<std::string>{"globals/rung"});
  CHECK_FALSE(awaited.value().time);

  world.set("rung", true);
  runtime.settle();
  CHECK(awaited.value().entries.empty());
  CHECK(awaited.value().time == Time(std::chrono::seconds(5)));
}

}  // namespace
}  // namespace troupe
