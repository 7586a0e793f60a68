// What lockstep ticks and sleeping flows cost. A comparison runs its two sides by turns, so that a change
// in the machine's load falls on both, and reports their medians.

#include <algorithm>
#include <chrono>
#include <ctime>
#include <thread>
#include <vector>

#include <benchmark/benchmark.h>

#include <troupe/troupe.hpp>

namespace {

using namespace std::chrono_literals;

constexpr unsigned threads = 2;
constexpr std::int64_t crowd = 100'000;

troupe::Story story() { return troupe::Story::load(TROUPE_TICKS_STORY); }

/// Times a piece of work again and again: by the clock, and by the processor time of all threads.
class Stopwatch {
public:
  void time(const auto& work) {
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t cpu_start = std::clock();
    work();
    cpu_.push_back(1000.0 * static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC);
    wall_.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }

  double wall_ms() { return median(wall_); }
  double cpu_ms() { return median(cpu_); }

private:
  static double median(std::vector<double>& times) {
    std::ranges::sort(times);
    return times[times.size() / 2];
  }

  std::vector<double> wall_;
  std::vector<double> cpu_;
};

/// The host's side of the game, which is the same however the turns are run.
class Player {
public:
  /// `buyers` of each hundred turns write to the world.
  explicit Player(std::int64_t buyers) : buyers_(static_cast<std::uint32_t>(buyers)) {}

  troupe::Pick answer(const troupe::Turn& turn) {
    for (const troupe::Line& line : turn.lines) bytes_ += line.text.size();
    random_ = random_ * 1664525 + 1013904223;
    const std::uint32_t roll = (random_ >> 16) % 100;
    return turn.choices.at(roll < buyers_ ? 0 : 1 + roll % 2).pick;
  }

  [[nodiscard]] std::size_t bytes_read() const { return bytes_; }

private:
  std::uint32_t buyers_;
  std::uint32_t random_ = 1;
  std::size_t bytes_ = 0;
};

class TickedVillage {
public:
  TickedVillage(troupe::Runtime& runtime, std::int64_t villagers, std::int64_t buyers, std::int64_t sleepers = 0)
      : player(buyers), world_(runtime.world(story()).seed(1).lockstep().start()) {
    for (std::int64_t count = 0; count < villagers; ++count) world_.spawn("villager");
    for (std::int64_t count = 0; count < sleepers; ++count) world_.spawn("sleeper");
    play();
  }

  void play() {
    const troupe::TickResult tick = world_.tick(std::exchange(moves_, {})).get();
    moves_.reserve(tick.turns.size());
    for (const troupe::Turn& turn : tick.turns) {
      if (turn.status != troupe::Status::Sleeping) moves_.emplace_back(player.answer(turn));
    }
  }

  Player player;

private:
  troupe::World world_;
  std::vector<troupe::Move> moves_;
};

class DirectVillage {
public:
  DirectVillage(std::int64_t villagers, std::int64_t buyers) : player(buyers) {
    for (std::int64_t count = 0; count < villagers; ++count)
      picks_.push_back(player.answer(flows_.emplace_back(world_.spawn("villager")).advance()));
  }

  void play() {
    for (std::size_t index = 0; index < flows_.size(); ++index)
      picks_[index] = player.answer(flows_[index].choose(picks_[index]));
  }

  Player player;

private:
  troupe::DirectWorld world_ = troupe::direct(story()).seed(1).start();
  std::vector<troupe::DirectFlow> flows_;
  std::vector<troupe::Pick> picks_;
};

void compare(benchmark::State& state, auto& subject, auto& baseline) {
  Stopwatch subject_time;
  Stopwatch baseline_time;
  for ([[maybe_unused]] const auto iteration : state) {
    subject_time.time([&] { subject.play(); });
    baseline_time.time([&] { baseline.play(); });
  }
  if (subject.player.bytes_read() != baseline.player.bytes_read())
    state.SkipWithError("the two played different turns");
  state.counters["tick_ms"] = subject_time.wall_ms();
  state.counters["baseline_ms"] = baseline_time.wall_ms();
  state.counters["ratio"] = subject_time.wall_ms() / baseline_time.wall_ms();
  state.counters["cpu_ratio"] = subject_time.cpu_ms() / baseline_time.cpu_ms();
}

/// The target is a ratio under 3.
void tick_against_direct(benchmark::State& state) {
  troupe::Runtime runtime({.threads = threads});
  TickedVillage ticked(runtime, 10'000, state.range());
  DirectVillage direct(10'000, state.range());
  compare(state, ticked, direct);
}

/// The target is a ratio under 1.1.
void sleepers_against_none(benchmark::State& state) {
  // With a runtime each, the cores that their threads happen to get would decide a short tick.
  troupe::Runtime runtime({.threads = threads});
  TickedVillage crowded(runtime, state.range(), 10, crowd);
  TickedVillage quiet(runtime, state.range(), 10);
  compare(state, crowded, quiet);
}

/// A world full of sleepers, on a clock that runs, asked for nothing. The target is under 1% of a core.
void idle_runtime(benchmark::State& state) {
  troupe::Runtime runtime({.threads = threads});
  const troupe::World world = runtime.world(story()).start();
  for (std::int64_t count = 0; count < crowd; ++count) world.spawn("sleeper").advance().get();
  Stopwatch idle;
  for ([[maybe_unused]] const auto iteration : state) idle.time([] { std::this_thread::sleep_for(1s); });
  state.counters["percent_of_core"] = 100 * idle.cpu_ms() / idle.wall_ms();
}

BENCHMARK(tick_against_direct)
    ->ArgName("percent_writing")
    ->Arg(0)
    ->Arg(10)
    ->Arg(100)
    ->Iterations(100)
    ->Unit(benchmark::kMillisecond);
BENCHMARK(sleepers_against_none)
    ->ArgName("villagers")
    ->Arg(100)
    ->Arg(10'000)
    ->Iterations(200)
    ->Unit(benchmark::kMillisecond);
BENCHMARK(idle_runtime)->Iterations(3)->Unit(benchmark::kMillisecond);

}  // namespace

BENCHMARK_MAIN();
