// Running out of memory in a step, in a waking, or in one of the host's changes, on actors and in direct worlds.

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <map>
#include <new>
#include <optional>
#include <string>
#include <thread>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <catch2/catch.hpp>

#include <troupe/troupe.hpp>

#include "support.hpp"

namespace allocation::steps {

using namespace troupe;
using namespace std::chrono_literals;

/// `paid` and `owed` change together, with allocations between them, so a part of a step would leave them unequal.
const Story& bank() {
  static const Story story = Story::from_source(R"(
INCLUDE troupe.ink
EXTERNAL coin()
EXTERNAL worth(coin)
EXTERNAL chime(what)
EXTERNAL ask()
VAR paid = 0
VAR ledger = ""
VAR vault = 0
VAR owed = 0
#@local
VAR notes = 0
=== function transfer
~ paid++
~ ledger += "one more line for the ledger, "
~ notes = troupe_push(troupe_array(), ledger)
~ owed++
=== function busy
~ return paid > 0
=== function is_rich(purse)
~ return worth(purse) > 5
=== teller
~ temp sum = "{paid} so far"
Good day. # greeting
~ transfer()
~ chime(ledger)
+ {paid > 0} [Again] -> teller
+ [Leave with {sum}] -> END
=== minter
~ transfer()
Minting.
~ vault = coin()
~ transfer()
It is worth {worth(vault)}.
-> END
=== early_minter
~ temp purse = coin()
~ transfer()
~ vault = purse
-> END
=== asker
~ transfer()
They say {ask()}.
~ transfer()
-> END
=== aside
~ transfer()
+ [Back] ->->
=== sleeper
-> wait_until(-> busy) ->
Awake.
-> END
=== miser(purse)
-> wait_until(troupe_bind(-> is_rich, purse)) ->
-> END
)");
  return story;
}

/// What a world has told the host. None of it allocates.
struct Heard {
  auto attach(auto builder) {
    builder.seed(1).kind(Coin{}).async("ask");
    builder.action("coin", [this](Registry<Coin>& coins) { return ++actions, coins.mint(5); });
    builder.query("worth", [](const Registry<Coin>& coins, const Handle& coin) { return *coins.get(coin); });
    builder.cue("chime", [this](const Value& /*what*/) { ++chimes; });
    builder.on_event([this](const Event& event) { turns += std::holds_alternative<Turn>(event.what) ? 1 : 0; });
    auto world = builder.journal([this](const JournalRecord& record) { note(record); }).start();
    world.observe("paid", [this](const VariableChange& change) { paid = change.value.as<int>(); });
    return world;
  }

  void note(const JournalRecord& record) {
    if (!record.entries.empty()) commits_in_order = commits_in_order && record.commit == ++commits;
    if (record.flow) journaled_turn = record.flow->turn.id.number;
  }

  std::atomic<int> actions{0};
  std::atomic<int> chimes{0};
  std::atomic<int> turns{0};
  std::atomic<int> paid{0};
  std::atomic<std::uint64_t> commits{0};
  std::atomic<bool> commits_in_order{true};
  std::atomic<std::uint64_t> journaled_turn{0};
};

// These give a request's answer alike for both kinds of world.

template <class T>
T answer(T value) {
  return value;
}

template <class T>
T answer(Future<T> future) {
  // A world that hangs would also hang the destructors that a failed assertion runs.
  if (!future.wait_for(60s)) std::abort();
  return future.get();
}

void await(const auto& request) {
  if constexpr (std::is_void_v<decltype(request())>)
    request();
  else
    answer(request());
}

/// Returns whether `work` was done. If not, that must be for want of memory.
bool attempt(Failure& failure, const std::function<void()>& work) {
  try {
    failure.during(work);
    return true;
  } catch (const std::bad_alloc&) {
    REQUIRE(failure.happened());
  } catch (const Error& error) {
    REQUIRE(failure.happened());
    REQUIRE_THAT(error.what(), Catch::Contains("out of memory"));
  }
  return false;
}

struct OnActors {
  World start(Heard& heard) { return heard.attach(runtime.world(bank())); }
  static void stop(const World& world) { answer(world.stop()); }

  Runtime runtime{{.threads = 1}};
};

struct Directly {
  static DirectWorld start(Heard& heard) { return heard.attach(direct(bank())); }
  static void stop(const DirectWorld& /*world*/) {}
};

Handle mint(const World& world) { return answer(world.registry<Coin>().mint(1)); }
Handle mint(DirectWorld& world) {
  return world.with_registry<Coin>([](Registry<Coin>& all) { return all.mint(1); });
}

int number(auto& world, const char* variable) { return answer(world.get(variable)).template as<int>(); }

/// Requires that the world has made so many whole transfers, that the host has heard of them, and that it plays on.
void require_sound(auto& world, const Heard& heard, int transfers) {
  REQUIRE(number(world, "paid") == transfers);
  REQUIRE(number(world, "owed") == transfers);
  REQUIRE(heard.paid == transfers);
  const std::uint64_t commits = heard.commits;
  auto other = world.spawn({.knot = "teller"});
  REQUIRE(answer(other.advance()).choices.at(1).text == "Leave with " + std::to_string(transfers) + " so far");
  REQUIRE(heard.commits == commits + 1);
  REQUIRE(heard.commits_in_order);
}

bool ran_out(const Turn& turn) {
  if (turn.status == Status::Faulted) REQUIRE_THAT(turn.error, Catch::StartsWith("out of memory"));
  return turn.status == Status::Faulted;
}

TEMPLATE_TEST_CASE("a step that runs out of memory is whole or undone", "", OnActors, Directly) {
  const std::string order = GENERATE("pick", "interrupt", "line", "resolve", "call");
  INFO(order);
  TestType host;
  int faults = 0;
  for_each_failure([&](Failure& failure) {
    Heard heard;
    auto world = host.start(heard);
    auto flow = world.spawn({.knot = order == "resolve" ? "asker" : "teller"});
    const Turn first = answer(flow.advance());
    std::optional<Turn> turn;
    const bool done = attempt(failure, [&] {
      if (order == "pick") turn = answer(flow.choose(first.choices[0].pick));
      if (order == "interrupt") turn = answer(flow.interrupt("aside"));
      if (order == "line") turn = answer(flow.jump("asker", {}, Pace::Line));
      if (order == "resolve") turn = answer(flow.resolve(*first.call, "a string too long to be stored in place"));
      if (order == "call") answer(flow.call("transfer"));
    });
    const bool faulted = turn && ran_out(*turn);
    faults += faulted || !done ? 1 : 0;
    const Turn& last = turn ? *turn : first;
    REQUIRE(answer(flow.last_turn()).id == last.id);
    REQUIRE(answer(flow.last_turn()).choices.size() == last.choices.size());
    REQUIRE(heard.journaled_turn == last.id.number);
    REQUIRE(heard.turns == (turn ? 2 : 1));
    REQUIRE(static_cast<std::size_t>(heard.chimes) == first.cues.size() + (turn ? turn->cues.size() : 0));
    if (faulted) REQUIRE(turn->lines.empty());
    if (order == "interrupt" && done && !faulted) REQUIRE(turn->interrupted == 1);
    require_sound(world, heard, done && !faulted ? 2 : 1);
    REQUIRE(answer(flow.jump("teller")).choices.size() == 2);
    host.stop(world);
  });
  REQUIRE(faults > 0);
}

TEMPLATE_TEST_CASE("a step that runs out of memory goes back to its last action", "", OnActors, Directly) {
  const auto [knot, before_action] = GENERATE(table<std::string, int>({{"minter", 1}, {"early_minter", 0}}));
  INFO(knot);
  TestType host;
  int faults_after_action = 0;
  for_each_failure([&, start = knot, kept = before_action](Failure& failure) {
    Heard heard;
    auto world = host.start(heard);
    auto flow = world.spawn({.knot = start});
    std::optional<Turn> turn;
    attempt(failure, [&] { turn = answer(flow.advance()); });
    const bool whole = turn && !ran_out(*turn);
    REQUIRE(heard.actions <= 1);
    faults_after_action += whole ? 0 : heard.actions.load();
    if (turn && !whole) REQUIRE(std::ssize(turn->lines) == heard.actions * kept);
    REQUIRE(answer(world.collect()).at("Coin").live == (whole ? 1 : 0));
    require_sound(world, heard, whole ? kept + 1 : heard.actions * kept);
    host.stop(world);
  });
  REQUIRE(faults_after_action > 0);
}

TEMPLATE_TEST_CASE("a set that runs out of memory writes all or nothing", "", OnActors, Directly) {
  const bool through_flow = GENERATE(false, true);
  TestType host;
  for_each_failure([&](Failure& failure) {
    Heard heard;
    auto world = host.start(heard);
    auto flow = world.spawn({.knot = "teller"});
    std::map<std::string, Value> values{{"paid", 3}, {"ledger", "a string of the host's"}, {"owed", 3}};
    if (through_flow) values["notes"] = 3;
    const bool done =
        attempt(failure, [&] { await([&] { return through_flow ? flow.set(values) : world.set(values); }); });
    REQUIRE(number(flow, "notes") == (done && through_flow ? 3 : 0));
    REQUIRE(heard.commits == (done ? 1 : 0));
    require_sound(world, heard, done ? 3 : 0);
    host.stop(world);
  });
}

TEMPLATE_TEST_CASE("a spawn or a despawn that runs out of memory leaves no flow and no root", "", OnActors, Directly) {
  TestType host;
  for_each_failure([&](Failure& failure) {
    Heard heard;
    auto world = host.start(heard);
    SpawnOptions options{.knot = "teller", .key = "a teller with a long name"};
    options.locals["notes"] = mint(world);
    std::optional<decltype(world.spawn())> flow;
    const auto despawn = [&] {
      if constexpr (std::is_same_v<TestType, OnActors>) answer(flow->despawn());
      flow.reset();
    };
    attempt(failure, [&] {
      flow.emplace(world.spawn(options));
      despawn();
    });
    if (flow) despawn();
    options.locals.clear();
    REQUIRE(answer(world.collect()).at("Coin").live == 0);
    REQUIRE(answer(world.spawn(options).advance()).status == Status::Choosing);
    require_sound(world, heard, 1);
    host.stop(world);
  });
}

/// Waits until the flow has woken and ended, or has faulted.
void await_end(const Flow& flow) {
  for (const auto deadline = std::chrono::steady_clock::now() + 60s; std::chrono::steady_clock::now() < deadline;) {
    const Turn turn = answer(flow.last_turn());
    if (turn.status == Status::Ended || ran_out(turn)) return;
    std::this_thread::sleep_for(100us);
  }
  FAIL("the flow never woke");
}

TEST_CASE("no waking is lost when memory runs out") {
  const bool on_resource = GENERATE(false, true);
  OnActors host;
  for_each_failure([&](Failure& failure) {
    Heard heard;
    const World world = host.start(heard);
    const Handle purse = mint(world);
    const Flow flow = on_resource ? world.spawn({.knot = "miser", .arguments = {purse}}) : world.spawn("sleeper");
    bool began = false;
    const auto sleep_and_wake = [&] {
      if (!began) answer(flow.advance());
      began = true;
      answer(on_resource ? world.registry<Coin>().with([&](Registry<Coin>& all) { *all.get(purse) = 9; })
                         : world.set({{"paid", 1}, {"owed", 1}}));
      answer(world.collect());  // It comes after the waking.
    };
    if (!attempt(failure, sleep_and_wake)) sleep_and_wake();
    await_end(flow);
    require_sound(world, heard, on_resource ? 0 : 1);
    OnActors::stop(world);
  });
}

TEST_CASE("a tick that runs out of memory fails whole, or gives each flow its turn") {
  OnActors host;
  for_each_failure([&](Failure& failure) {
    Heard heard;
    const World world = heard.attach(host.runtime.world(bank()).lockstep());
    for (const char* knot : {"teller", "sleeper", "early_minter"}) world.spawn(knot);
    std::optional<TickResult> tick;
    if (!attempt(failure, [&] { tick = answer(world.tick()); })) tick = answer(world.tick());
    REQUIRE(tick->turns.size() == 3);
    REQUIRE(heard.turns == 3);
    const int transfers = (ran_out(tick->turns[0]) ? 0 : 1) + (ran_out(tick->turns[2]) ? 0 : 1);
    REQUIRE(number(world, "paid") == transfers);
    REQUIRE(number(world, "owed") == transfers);
    REQUIRE(answer(world.tick()).turns.size() == (ran_out(tick->turns[1]) ? 0 : 1));
    OnActors::stop(world);
  });
}

}  // namespace allocation::steps
