// Saving and loading a world of actors.

#include "support.hpp"

namespace saves {

TEST_CASE("after a load the host finds its flows, no action repeats, and old answers are superseded") {
  const Story story = story_of("EXTERNAL pay()\nEXTERNAL ask()\n~ pay()\nPaid.\n* [Go] It is {ask()}. -> END");
  int paid = 0;
  std::vector<Resolver> calls;
  testing::TestRuntime runtime;
  const World world = runtime.world(story)
                          .action("pay", [&] { ++paid; })
                          .async("ask", [&](Resolver resolver) { calls.push_back(std::move(resolver)); })
                          .start();
  const Flow chooser = world.spawn({.key = "chooser"});
  const Turn offer = chooser.advance().get();
  const Flow waiter = world.spawn({.key = "waiter"});
  waiter.choose(waiter.advance().get().choices[0]).get();
  const Save save = world.save().get();
  waiter.despawn().get();
  const Flow usurper = world.spawn({.key = "waiter"});

  Future<LoadResult> loading = world.load(save.json);
  CHECK(code_of([&] { world.spawn(); }) == ErrorCode::WrongState);
  CHECK(loading.get().report.flows.size() == 2);
  CHECK(world.save().get().json == save.json);
  CHECK(world.find("chooser") == chooser);
  CHECK(chooser.last_turn().get().text() == "Paid.\n");
  CHECK(world.superseded(offer.id));
  CHECK(code_of([&] { chooser.choose(offer.choices[0]).get(); }) == ErrorCode::Stale);
  CHECK(code_of([&] { usurper.advance().get(); }) == ErrorCode::Gone);
  REQUIRE(calls.size() == 2);
  CHECK(!calls[0].resumed());
  CHECK(calls[1].resumed());
  CHECK(calls[1].resolve("late").get().text() == "It is late.\n");
  CHECK(paid == 2);
}

TEST_CASE("a load or reload that fails changes nothing") {
  testing::TestRuntime runtime;
  const World world = runtime.world(story_of("VAR v = 0\n~ v = 1\n* [Go] Gone. -> END")).start();
  const Flow flow = world.spawn();
  const Turn turn = flow.advance().get();
  const std::string save = world.save().get().json;
  CHECK(code_of([&] { world.load(save.substr(0, 90)).get(); }) == ErrorCode::BadSave);
  CHECK(code_of([&] { flow.load_flow_state("{}").get(); }) == ErrorCode::BadSave);
  CHECK(code_of([&] { world.reload(story_of("EXTERNAL f()\n~ f()")).get(); }) == ErrorCode::BadBinding);
  CHECK(world.save().get().json == save);
  CHECK(flow.choose(turn.choices[0]).get().text() == "Gone.\n");
  world.spawn();
}

TEST_CASE("a choice that went stale before a save is still refused after it, and a sleeper still wakes") {
  const Story story = story_of(R"(
VAR stock = 1
* {stock > 0} [Buy]
  ~ stock--
* [Leave]
- -> END
=== delivered
Restocked. -> END
=== function plenty
~ return stock > 5
)");
  testing::TestRuntime runtime;
  const World before = runtime.world(story).start();
  before.spawn({.key = "slow"}).advance().get();
  const Flow quick = before.spawn();
  quick.choose(quick.advance().get().choices[0]).get();
  before.spawn({.key = "sleeper", .asleep_until = WakeCondition{{"plenty"}, "delivered"}});

  const World after = runtime.world(story).start();
  after.load(before.save().get().json).get();
  const Flow slow = *after.find("slow");
  CHECK(slow.choose(slow.last_turn().get().choices[0]).get().pick_refused);
  after.set("stock", 9).get();
  runtime.settle();
  CHECK(after.find("sleeper")->last_turn().get().text() == "Restocked.\n");
}

TEST_CASE("a host can store a world's entries, flows and recipes one by one") {
  const Story story = story_of(R"(
EXTERNAL timer_start(seconds)
EXTERNAL timer_left(timer)
VAR guests = 0
VAR untouched = 0
~ guests++
~ temp glass = timer_start(30)
* [Look] {guests} {timer_left(glass)} -> END
)");
  testing::TestRuntime runtime;
  const World before = runtime.world(story).kind(Timer{}).start();
  WorldEntries stored = before.save_entries().get();
  before.spawn().despawn().get();
  const Flow flow = before.spawn();
  const Turn turn = flow.advance().get();
  const WorldEntries changed = before.save_entries(stored.mark).get();
  CHECK(changed.entries.size() == 2);
  CHECK(before.save_entries(changed.mark).get().entries.empty());
  for (const auto& [name, entry] : changed.entries) stored.entries[name] = entry;
  const Save save = flow.save_flow_state(Recipes::Omit).get();
  const std::vector<Recipe> recipes = before.recipes(save.tokens).get();

  const World after = runtime.world(story).kind(Timer{}).start();
  Texts entries;
  for (const auto& [name, entry] : stored.entries) entries.push_back(entry.json);
  CHECK(after.load_entries(entries).get().losses().empty());
  CHECK(after.spawn().id() == FlowId{3});
  const RestoredFlow restored = after.spawn_saved(save.json, "guest", {.recipes = recipes}).get();
  CHECK(restored.flow.id() == flow.id());
  const Turn again = restored.flow.last_turn().get();
  CHECK(again.id.number == turn.id.number);
  CHECK(restored.flow.choose(again.choices[0]).get().text() == "1 30\n");
  CHECK(code_of([&] { after.spawn_saved(save.json, "guest").get(); }) == ErrorCode::InvalidArgument);
  CHECK(after.spawn_saved(save.json, "twin").get().flow.id() == FlowId{4});
}

TEST_CASE("a lockstep world goes on from a save as it would have without one") {
  const Story story = story_of("VAR sum = 0\n- (top)\n~ sum = sum * 3 % 1000 + RANDOM(1, 9)\n{sum}\n-> top");
  testing::TestRuntime runtime;
  const auto start = [&] { return runtime.world(story).lockstep().seed(3).start(); };
  const World steady = start();
  for (int count = 0; count < 5; ++count) steady.spawn();
  steady.tick({}, Pace::Line).get();
  const World moved = start();
  moved.load(steady.save().get().json);
  CHECK(moved.tick({}, Pace::Line).get().turns.size() == 5);
  steady.tick({}, Pace::Line);
  for (const World& world : {steady, moved}) {
    world.spawn();
    CHECK(world.tick({}, Pace::Line).get().turns.size() == 6);
  }
  CHECK(moved.save().get().json == steady.save().get().json);
}

// On real threads, a tick hands most flows their step directly, and not through their mailboxes.
TEST_CASE("a save holds none of the tick that follows it") {
  Runtime runtime({.threads = 2});
  const World world = runtime.world(story_of("- (top) Tick.\n-> top\n=== rest\n-> END")).lockstep().start();
  // The save has to get through these before it comes to the flows that move.
  for (int count = 0; count < 10'000; ++count) world.spawn("rest");
  world.tick().get();
  for (int count = 0; count < 200; ++count) world.spawn();
  for (std::uint64_t ticks = 0; ticks < 3; ++ticks) {
    Future<Save> save = world.save();
    world.tick({}, Pace::Line);
    const std::vector<SavedFlow> flows = summarize_save(save.get().json).flows;
    CHECK(std::ranges::count(std::span(flows).last(200), ticks, &SavedFlow::turn) == 200);
  }
}

TEST_CASE("a pinned registry saves and resolves on its own thread, and other flows go on while it waits") {
  testing::TestRuntime runtime;
  FrameLoop loop;
  const Story story =
      story_of("EXTERNAL timer_start(seconds)\nVAR glass = 0\n=== turn\n~ glass = timer_start(9)\n-> END");
  const World world = runtime.world(story).kind(Timer{}, pinned_to(loop)).start();
  world.spawn("turn").advance().get();
  const auto deliver_all = [&] { runtime.step_until([] { return false; }); };
  Future<Save> saving = world.save();
  Future<Turn> other = world.spawn().advance();
  deliver_all();
  CHECK(other.ready());
  CHECK(!saving.ready());
  Future<LoadResult> loading = world.load(saving.get().json);
  deliver_all();
  CHECK(!loading.ready());
  world.stop();
  CHECK(loading.get().rehydration.rebound.size() == 1);
}

TEST_CASE("a save that was asked for is answered, even if its world stops at once") {
  for (const std::uint64_t seed : testing::seeds(20)) {
    testing::TestRuntime runtime(seed);
    const World world = runtime.world(story_of("* [Go] -> END")).kind(Timer{}).start();
    for (int count = 0; count < 100; ++count) world.spawn().advance();
    Future<Save> save = world.save();
    world.stop();
    Future<LoadResult> late = world.load("{}");
    CHECK(summarize_save(save.get().json).flows.size() == 100);
    CHECK(code_of([&] { late.get(); }) == ErrorCode::Gone);
  }
}

}  // namespace saves
