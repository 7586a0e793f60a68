// The protocols on real threads. These are quick in any build, and are meant above all for the sanitizers.
// Catch2's checks are for one thread, so the others count, and the main one checks the counts.

#include <atomic>
#include <thread>
#include <vector>

#include <catch2/catch.hpp>

#include <troupe/frame_loop.hpp>
#include <troupe/runtime.hpp>
#include <troupe/timer.hpp>

#include "cli/latch.hpp"
#include "threads/support.hpp"

namespace stress {

using namespace troupe;
using namespace std::chrono_literals;

/// What the bindings and callbacks of one market have seen.
struct Counts {
  std::atomic<int> coins{0};
  std::atomic<int> tallies{0};
  std::atomic<int> wakings{0};
  std::atomic<int> wrong{0};  ///< Torn reads, faults, dead handles, and pinned work on another thread.
};

struct Coin {
  explicit Coin(Counts& counts) : counts(counts) { ++counts.coins; }
  Coin(const Coin&) = delete;
  Coin& operator=(const Coin&) = delete;
  ~Coin() { --counts.coins; }

  Counts& counts;
  int shine = 0;
};

struct Coins {
  static constexpr std::string_view KIND = "Coin";
  using Resource = std::unique_ptr<Coin>;
  using SaveKey = int;

  static std::optional<int> save_key(const HostContext& /*context*/, const Resource& /*coin*/) { return {}; }
  static std::optional<Resource> resolve(LoadContext& /*context*/, int /*key*/) { return {}; }
};

/// With a loop, the coins and `tally` are pinned to this thread.
WorldBuilder<World> market(Runtime& runtime, Counts& counts, const FrameLoop* loop = nullptr) {
  static const Story story = Story::load(TROUPE_TESTS_DIR "/threads/market.ink");
  const Pinned pinned = loop != nullptr ? pinned_to(*loop) : Pinned{};
  const auto check_thread = [&counts, loop, owner = std::this_thread::get_id()] {
    if (loop != nullptr && std::this_thread::get_id() != owner) ++counts.wrong;
  };
  const auto mint = [&counts, check_thread](Registry<Coins>& coins) {
    check_thread();
    return coins.mint(std::make_unique<Coin>(counts));
  };
  const auto tally = [&counts, check_thread](int price) {
    check_thread();
    ++counts.tallies;
    return price;
  };
  const auto listen = [&counts](const Event& event) {
    const auto* turn = std::get_if<Turn>(&event.what);
    if (std::holds_alternative<DeadHandleDeref>(event.what)) ++counts.wrong;
    if (turn == nullptr) return;
    if (turn->status == Status::Faulted || turn->text().starts_with("Unfair")) ++counts.wrong;
    if (turn->text() == "Awake.\n") ++counts.wakings;
  };
  return runtime.world(story)
      .seed(1)
      .kind(Timer{})
      .kind(Coins{}, pinned)
      .action("mint", mint)
      .action("polish", [](Coins::Resource& coin) { ++coin->shine; })
      .query(
          "shine", [](const Coins::Resource& coin) { return coin->shine; }, if_dead(-1))
      .action("tally", tally, pinned)
      .async("later")
      .on_event(listen);
}

Future<Turn> go_on(const Flow& flow, const Turn& turn, const std::string& knot) {
  if (turn.call) return flow.resolve(*turn.call, turn.call->arguments[0]);
  if (turn.ended()) return flow.jump(knot);
  return turn.choices.empty() ? flow.advance() : flow.choose(turn.choices[turn.id.number % 4 == 0 ? 1 : 0]);
}

/// Plays a flow from its callbacks until it has offered choices `turns` times, then despawns it.
void play(const Flow& flow, const std::string& knot, int turns, cli::Latch& done, const Turn& last = {}) {
  if (turns == 0) return flow.despawn().then([&done](const Result<void>&) { done.count_down(); });
  go_on(flow, last, knot).then([=, &done](Result<Turn> turn) {
    if (!turn) return done.count_down();
    play(flow, knot, turns - (turn->choices.empty() ? 0 : 1), done, turn.value());
  });
}

void check_books(const World& world, const Counts& counts, int trades) {
  CHECK(world.get("trades").get() == trades);
  CHECK(counts.tallies == trades);
  CHECK(world.get("lost").get() == 0);
  CHECK(counts.wrong == 0);
}

TEST_CASE("writers, readers, bindings and collections share a world") {
  constexpr int pairs = 16;
  constexpr int turns = 60;
  const bool pinned = GENERATE(false, true);
  Counts counts;
  cli::Latch done(std::size_t{2} * pairs);
  Runtime runtime({.threads = 4});
  FrameLoop loop;
  const World world = market(runtime, counts, pinned ? &loop : nullptr).events_to(loop).start();
  world.observe("display");

  std::atomic<bool> host_finished{false};
  const std::jthread host([&] {
    on_threads(2, [&](int index) {
      for (int count = 0; count < pairs; ++count) {
        const std::string knot = index == 0 ? "trade" : "browse";
        play(world.spawn(knot), knot, turns, done);
        const ObserverId observer = world.observe("", [](const VariableChange&) {});
        const Value coin = world.get("display").get();
        world.collect().get();
        if (coin.is<Handle>() && !world.registry<Coins>().contains(coin.as<Handle>()).get()) ++counts.wrong;
        world.unobserve(observer);
      }
    });
    done.wait();
    host_finished = true;
  });
  while (!host_finished) {
    if (loop.drain([](Event&) {}, 1ms) == 0) std::this_thread::yield();
  }

  loop.drain([](Event&) {});
  check_books(world, counts, pairs * turns);
  CHECK(world.collect().get().at("Coin").live == 1);
  CHECK(counts.coins == 1);
}

TEST_CASE("no sleeper misses a variable, a resource or a timer") {
  constexpr int sleepers = 150;
  Counts counts;
  cli::Latch done(1);
  Runtime runtime({.threads = 4});
  const World world = market(runtime, counts).start();
  const Handle coin = world.registry<Coins>().mint(std::make_unique<Coin>(counts)).get();
  play(world.spawn("trade"), "trade", sleepers, done);
  on_threads(4, [&](int index) {
    for (int level = 1; level <= sleepers; ++level) {
      if (index == 0) world.spawn("wait_for_trades", {level}).advance().get();
      if (index == 1) world.spawn("wait_for_shine", {coin, level}).advance().get();
      if (index == 2) world.spawn({.knot = "awake", .asleep_until = WakeCondition{{"traded", {level}}}});
      if (index == 3) world.spawn().call("rub", {coin}).get();
    }
  });
  done.wait();
  CHECK(eventually([&] { return counts.wakings == 3 * sleepers; }));
  check_books(world, counts, sleepers);
}

TEST_CASE("ticks come out the same on any number of threads") {
  const auto record = [](unsigned threads, bool pinned) {
    Counts counts;
    Runtime runtime({.threads = threads, .clock = ClockMode::Manual});
    const FrameLoop loop;
    const World world = market(runtime, counts, pinned ? &loop : nullptr).lockstep().start();
    for (int count = 0; count < 20; ++count) {
      for (const char* knot : {"trade", "browse"}) world.spawn(knot);
      world.spawn("wait_for_trades", {count * 10});
    }
    std::string said;
    std::vector<Move> moves;
    for (int tick = 0; tick < 25; ++tick) {
      runtime.advance_clock(1ms);
      const TickResult result = world.tick(std::exchange(moves, {})).get();
      for (const Turn& turn : result.turns) {
        said += turn.text();
        if (turn.call) moves.emplace_back(ResolveMove{turn.id, turn.call->arguments[0]});
        if (!turn.choices.empty()) moves.emplace_back(turn.choices[0].pick);
      }
      said += std::to_string(counts.coins) + " coins\n";
    }
    check_books(world, counts, 20 * 25);
    CHECK(counts.wakings == 20);
    return said;
  };
  const std::string alone = record(1, false);
  CHECK(record(2, false) == alone);
  CHECK(record(4, false) == alone);
  CHECK(record(4, true) == alone);
}

TEST_CASE("long writers in a tick each see what the flows before them wrote, on any number of threads") {
  const Story story = Story::from_source(R"(
VAR even = 0
VAR odd = 0
=== work(parity)
{parity == 0:
  {add_one(even)}
- else:
  {add_one(odd)}
}
~ think(300)
+ [Again] -> work(parity)
=== function add_one(ref number)
~ number++
~ return number
=== function think(rounds)
{rounds > 0:
  ~ think(rounds - 1)
}
)");
  constexpr int flows = 40;
  Runtime runtime({.threads = GENERATE(1U, 2U, 4U)});
  const World world = runtime.world(story).lockstep().start();
  for (int flow = 0; flow < flows; ++flow) world.spawn("work", {flow % 2});
  std::vector<Move> moves;
  for (int steps = 0; steps < 40 * flows;) {
    const TickResult result = world.tick(std::exchange(moves, {})).get();
    for (const Turn& turn : result.turns) {
      REQUIRE(turn.text() == std::to_string(steps++ / 2 + 1) + "\n");
      moves.emplace_back(turn.choices.at(0).pick);
    }
  }
}

/// Counts the answers to each request.
class Answers {
public:
  explicit Answers(std::size_t most) : counts_(most) {}

  template <class T>
  void expect(Future<T> future) {
    future.then([this, index = asked_++](const Result<T>& result) {
      const ErrorCode code = result ? ErrorCode::Gone : result.error().code();
      counts_[index] += code == ErrorCode::Gone || code == ErrorCode::WrongState ? 1 : 100;
    });
  }

  [[nodiscard]] std::size_t asked() const { return asked_; }
  [[nodiscard]] bool each_came_once() const {
    return std::cmp_equal(std::count(counts_.begin(), counts_.end(), 1), asked());
  }

private:
  std::vector<std::atomic<int>> counts_;
  std::atomic<std::size_t> asked_{0};
};

TEST_CASE("every request in flight at shutdown is answered exactly once") {
  enum class Ending : std::uint8_t { Stop, Runtime, Loop, RuntimeFromAfar };
  const Ending ending = GENERATE(Ending::Stop, Ending::Runtime, Ending::Loop, Ending::RuntimeFromAfar);
  for (std::size_t round = 0; round < 12; ++round) {
    CAPTURE(ending, round);
    constexpr int bursts = 15;
    Counts counts;
    Answers answers(1000);
    auto runtime = std::make_unique<Runtime>(RuntimeOptions{.threads = 3});
    auto loop = std::make_unique<FrameLoop>();
    auto builder = market(*runtime, counts, round % 2 == 0 || ending == Ending::Loop ? loop.get() : nullptr);
    const World world = (round % 3 == 0 ? builder.lockstep() : builder).start();
    const Handle coin = world.registry<Coins>().mint(std::make_unique<Coin>(counts)).get();

    std::jthread hosts([&] {
      on_threads(2, [&](int /*index*/) {
        std::optional<Flow> flow;
        for (int burst = 0; burst < bursts; ++burst) {
          try {
            flow = world.spawn("wait_for_trades", {burst});
          } catch (const Error& error) {
            if (error.code() != ErrorCode::Gone) ++counts.wrong;
          }
          answers.expect(world.set("sign", "closing"));
          answers.expect(world.registry<Coins>().contains(coin));
          answers.expect(world.tick());
          if (burst % 4 == 0) answers.expect(world.collect());
          if (!flow) continue;
          answers.expect(flow->advance());
          if (burst % 2 == 0) answers.expect(flow->jump("trade"));
          answers.expect(flow->set("sign", "closed"));
          if (burst % 3 == 0) answers.expect(flow->despawn());
          answers.expect(flow->last_turn());
        }
      });
    });
    while (answers.asked() < round * 8) loop->pump();

    if (ending == Ending::Stop) world.stop().get();
    if (ending == Ending::Runtime) runtime = nullptr;
    if (ending == Ending::Loop) loop = nullptr;
    if (ending == Ending::RuntimeFromAfar) {
      std::atomic<bool> destroyed{false};
      const std::jthread destroyer([&] {
        runtime = nullptr;
        destroyed = true;
      });
      while (!destroyed) loop->pump();
    }
    CHECK(counts.coins == 0);
    hosts.join();
    runtime = nullptr;
    CHECK(answers.each_came_once());
    CHECK(counts.wrong == 0);
  }
}

TEST_CASE("a binding that stalls holds up no actor that its step had woken") {
  cli::Latch stalled(1);
  cli::Latch released(1);
  Runtime runtime({.threads = 2});
  const World world = runtime
                          .world(Story::from_source("INCLUDE troupe.ink\nEXTERNAL stall()\nVAR go = false\n"
                                                    "-> wait_until(-> ready) ->\n-> on\n== on\n~ stall()\n-> END\n"
                                                    "== function ready\n~ return go\n"))
                          .action("stall",
                                  [&] {
                                    stalled.count_down();
                                    released.wait();
                                  })
                          .start();
  world.spawn().advance().get();
  world.set("go", true).get();
  stalled.wait();
  CHECK(world.set("go", false).wait_for(60s));
  released.count_down();
}

TEST_CASE("a tick sweeps the handles of its own moves") {
  Counts counts;
  Runtime runtime({.threads = 4});
  const World world = runtime.world(Story::from_source("== spend(coin)\n-> END")).kind(Coins{}).lockstep().start();
  for (int count = 0; count < 8; ++count) world.spawn();
  int kept = 0;
  for (int tick = 0; tick < 200; ++tick) {
    std::vector<Move> moves;
    for (const Flow& flow : world.flows()) {
      const Handle coin = world.registry<Coins>().mint(std::make_unique<Coin>(counts)).get();
      moves.emplace_back(JumpMove{flow.id(), "spend", {coin}});
    }
    world.tick(std::move(moves)).get();
    kept += counts.coins;
  }
  CHECK(kept == 0);
}

TEST_CASE("worlds start and stop while another thread moves the clock") {
  Counts counts;
  Runtime runtime({.threads = 2, .clock = ClockMode::Manual});
  const std::jthread clock([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      runtime.advance_clock(1ms);
      std::this_thread::yield();
    }
  });
  for (int count = 1; count <= 40; ++count) {
    const World world = market(runtime, counts).start();
    world.spawn("wait_for_trades", {0}).advance();
    REQUIRE(eventually([&] { return counts.wakings == count; }));
    world.stop();
  }
}

}  // namespace stress
