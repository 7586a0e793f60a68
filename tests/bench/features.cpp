// Times one job on one story through one of the library's interfaces. `all` writes the stories and reads the result,
// which is Google Benchmark's, with the counter `units` for the turns or calls in one iteration.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <optional>
#include <semaphore>
#include <stdexcept>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <troupe/troupe.hpp>

namespace {

using namespace troupe;

enum class Interface : std::uint8_t { Direct, Actors, Ticks };

template <class T>
T settled(T result) {
  return result;
}
template <class T>
T settled(Future<T> result) {
  return result.get();
}

void require(bool holds, const char* problem) {
  if (!holds) throw std::runtime_error(problem);
}

/// Where worlds come from.
template <Interface through>
class Stage {
public:
  auto world(const Story& story) {
    if constexpr (through == Interface::Direct) {
      return direct(story);
    } else {
      if (!runtime_) runtime_.emplace(RuntimeOptions{.threads = 2});
      auto builder = runtime_->world(story);
      if (through == Interface::Ticks) builder.lockstep();
      return builder;
    }
  }

private:
  std::optional<Runtime> runtime_;
};

/// The flows of one world, which all take a step together, each picking its first choice.
template <Interface through>
class Cast {
public:
  using AnyWorld = std::conditional_t<through == Interface::Direct, DirectWorld, World>;

  Cast(AnyWorld started, std::size_t flows) : world(std::move(started)), picks_(flows) {
    for (std::size_t index = 0; index < flows; ++index) flows_.push_back(world.spawn());
  }
  Cast(const Cast&) = delete;
  Cast& operator=(const Cast&) = delete;
  ~Cast() {
    if constexpr (through != Interface::Direct) world.stop().get();
  }

  /// Returns whether the flows have more to say in this turn.
  bool step(Pace pace = Pace::Turn) {
    if constexpr (through == Interface::Ticks) {
      std::vector<Move> moves;
      for (const std::optional<Pick>& pick : picks_) {
        if (pick && interrupts) moves.emplace_back(InterruptMove{pick->turn.flow, "aside"});
        if (pick && !interrupts) moves.emplace_back(*pick);
      }
      const TickResult tick = world.tick(std::move(moves), pace).get();
      require(tick.turns.size() == flows_.size(), "a flow missed the tick");
      for (std::size_t index = 0; index < flows_.size(); ++index) read(index, tick.turns[index]);
    } else if constexpr (through == Interface::Direct) {
      for (std::size_t index = 0; index < flows_.size(); ++index) read(index, ask(index, pace));
    } else {
      std::vector<Future<Turn>> answers;
      answers.reserve(flows_.size());
      for (std::size_t index = 0; index < flows_.size(); ++index) answers.push_back(ask(index, pace));
      // The last answer comes about last, so the host sleeps once.
      for (std::size_t index = flows_.size(); index-- > 0;) read(index, answers[index].get());
    }
    return status_ == Status::Ready;
  }

  auto& first() { return flows_.front(); }

  AnyWorld world;
  bool interrupts = false;  ///< Each offer is interrupted by the knot `aside`, and not picked from.

private:
  auto ask(std::size_t index, Pace pace) {
    if (picks_[index] && interrupts) return flows_[index].interrupt("aside");
    return picks_[index] ? flows_[index].choose(*picks_[index], pace) : flows_[index].advance(pace);
  }

  void read(std::size_t index, const Turn& turn) {
    require(turn.status != Status::Faulted, turn.error.c_str());
    picks_[index] = turn.choices.empty() ? std::nullopt : std::optional(turn.choices.front().pick);
    status_ = turn.status;
  }

  std::vector<decltype(world.spawn())> flows_;
  std::vector<std::optional<Pick>> picks_;
  Status status_ = Status::Ready;
};

/// Takes many short samples, so that some of them are undisturbed; or a few of long work.
void measure(std::size_t units, const std::function<void()>& work) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  work();
  const auto samples = std::clamp<std::int64_t>(150ms / (std::chrono::steady_clock::now() - start + 1ns), 3, 40);
  const auto repeat = [&](benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state) work();
    state.counters["units"] = static_cast<double>(units);
  };
  benchmark::RegisterBenchmark("job", repeat)->UseRealTime()->MinTime(0.001)->Repetitions(static_cast<int>(samples));
  benchmark::RunSpecifiedBenchmarks();
}

template <Interface through>
class Jobs {
public:
  Jobs(std::string path, std::size_t size) : path_(std::move(path)), size_(size) {}

  void run(std::string_view job) {
    if (job == "load") return start();
    if (job == "compile") return measure(1, [&] { compile_file(path_); });
    if (job == "worlds") return worlds();
    if (job == "collect") return collect();
    if (job == "wake") return wake();
    if (job == "save") return save_flow();
    if (job.ends_with("-world")) return keep_world(job);
    play(job);
  }

private:
  auto isolated() { return stage_.world(story_).policy(WorldPolicy::isolated()); }

  void start() {
    measure(1, [&] {
      Stage<through> stage;
      Cast<through>(stage.world(Story::load(path_)).start(), 1).step();
    });
  }

  void play(std::string_view job) {
    auto builder = isolated().kind(Timer{});
    if (job == "share") builder.policy(WorldPolicy::globals());
    if (job == "bind") builder.pure("add", [](int left, int right) { return left + right; });
    Cast<through> cast(builder.start(), size_);
    cast.interrupts = job == "interrupt";
    if (job == "observe") {
      for (const std::string& name : story_.variables())
        cast.world.observe(name, [](const VariableChange& change) { benchmark::DoNotOptimize(&change); });
    }
    const Pace pace = job == "lines" ? Pace::Line : Pace::Turn;
    measure(size_, [&] {
      while (cast.step(pace)) {
      }
    });
  }

  void worlds() {
    const auto builder = stage_.world(story_);
    measure(1, [&] {
      std::deque<Cast<through>> casts;
      while (casts.size() < size_) casts.emplace_back(builder.start(), 1).step();
    });
  }

  /// Each flow starts a timer in one turn, and ends in the next.
  void collect() {
    measure(1, [&] {
      Cast<through> cast(isolated().kind(Timer{}).start(), size_);
      cast.step();
      cast.step();
      const KindRetention timers = settled(cast.world.collect()).at(std::string(Timer::KIND));
      require(timers.dropped == size_, "the timers were not all collected");
    });
  }

  /// Each flow sleeps until `bell` changes, says a line, and sleeps again.
  void wake() {
    std::atomic<std::size_t> wakings = 0;
    std::binary_semaphore all_awake(0);
    auto builder = stage_.world(story_);
    if (through == Interface::Actors) {
      builder.on_event([&](const Event& event) {
        if (event.woke && ++wakings % size_ == 0) all_awake.release();
      });
    }
    Cast<through> cast(builder.start(), size_);
    cast.step();
    int bell = 0;
    measure(1, [&] {
      cast.world.set("bell", ++bell);
      if (through == Interface::Actors) return all_awake.acquire();
      cast.step();
    });
    require(settled(cast.first().get("heard")) == bell, "a flow slept through the bell");
  }

  void save_flow() {
    Cast<through> cast(isolated().start(), 1);
    cast.step();
    measure(1, [&] { settled(cast.first().load_flow_state(settled(cast.first().save_flow_state()).json)); });
  }

  void keep_world(std::string_view job) {
    Cast<through> cast(isolated().start(), size_);
    for (int turn = 0; turn < 3; ++turn) cast.step();
    if (job == "save-world") return measure(1, [&] { settled(cast.world.save()); });
    if (job == "reload-world") return measure(1, [&] { settled(cast.world.reload(story_)); });
    const Save save = settled(cast.world.save());
    measure(1, [&] { settled(cast.world.load(save.json)); });
  }

  std::string path_;
  std::size_t size_;
  Story story_ = Story::load(path_);
  Stage<through> stage_;
};

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  require(argc == 5, "usage: features_bench direct|actors|ticks JOB STORY FLOWS_OR_WORLDS");
  const std::string_view through = argv[1];
  const std::size_t size = std::stoul(argv[4]);
  if (through == "direct") Jobs<Interface::Direct>(argv[3], size).run(argv[2]);
  if (through == "actors") Jobs<Interface::Actors>(argv[3], size).run(argv[2]);
  if (through == "ticks") Jobs<Interface::Ticks>(argv[3], size).run(argv[2]);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
