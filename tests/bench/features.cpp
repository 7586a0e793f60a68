// Times one job on one story through one of the library's interfaces. `all` writes the stories and reads the result,
// which is Google Benchmark's, with the counter `units` for the turns or calls in one iteration.
//
// Beside the story are `french.xlf`, its catalog, and `patched.json`, its next version, for the jobs that need them.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <deque>
#include <filesystem>
#include <functional>
#include <semaphore>
#include <string>

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <troupe/check.hpp>

#include "c_host.hpp"
#include "cpp_host.hpp"

namespace {

using namespace bench;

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

template <class Host>
class Jobs {
public:
  Jobs(std::string path, std::size_t size) : path_(std::move(path)), size_(size) {}

  void run(std::string_view job) {
    if (job == "load") return start();
    if (job == "compile") return measure(1, [&] { Host::compile(path_); });
    if (job == "catalog") return measure(1, [&] { in_french(); });
    if (job == "translate") return play_in_french();
    if (job == "worlds") return worlds();
    if (job == "collect") return collect();
    if (job == "wake") return wake();
    if (job == "save") return save_flow();
    if (job == "patch") return load_flow_after_patch();
    if (job.ends_with("-world")) return keep_world(job);
    play(job);
  }

private:
  using Cast = typename Host::Cast;

  [[nodiscard]] std::string beside(const char* name) const {
    return std::filesystem::path(path_).replace_filename(name).string();
  }
  auto in_french() { return Host::translate(story_, beside("french.xlf")); }
  auto patched() { return Host::load(beside("patched.json")); }

  void start() {
    measure(1, [&] {
      Host host;
      Cast(host.builder(Host::load(path_)), 1).step();
    });
  }

  void play(std::string_view job) {
    const Setup setup{.shares = job == "share", .timers = true, .binds_add = job == "bind", .cues_sound = job == "cue"};
    Cast cast(host_.builder(story_, setup), size_);
    if (job == "interrupt") cast.answer = Answer::Interrupt;
    if (job == "observe") cast.observe_all(story_);
    const Pace pace = job == "lines" ? Pace::Line : Pace::Turn;
    measure(size_, [&] {
      while (cast.step(pace)) {
      }
    });
  }

  void play_in_french() {
    Cast cast(host_.builder(in_french()), size_, "fr");
    measure(size_, [&] { cast.step(); });
    require(std::ranges::any_of(cast.first_choice(), [](unsigned char byte) { return byte >= 0x80; }),
            "a choice lacks the accents of its translation");
  }

  void worlds() {
    const auto builder = host_.builder(story_, {.shares = true});
    measure(1, [&] {
      std::deque<Cast> casts;
      while (casts.size() < size_) casts.emplace_back(builder, 1).step();
    });
  }

  /// Each flow starts a timer in one turn, and ends in the next.
  void collect() {
    measure(1, [&] {
      Cast cast(host_.builder(story_, {.timers = true}), size_);
      cast.step();
      cast.step();
      require(cast.collect() == 0, "the timers were not all collected");
    });
  }

  /// Each flow waits until `bell` changes, says a line, and waits again.
  void wake() {
    constexpr bool wakes_by_itself = std::is_same_v<Host, CppHost<Interface::Actors>>;
    std::atomic<std::size_t> wakings = 0;
    std::binary_semaphore all_awake(0);
    auto builder = host_.builder(story_, {.shares = true});
    if constexpr (wakes_by_itself) {
      builder.on_event([&](const Event& event) {
        if (event.woke && ++wakings % size_ == 0) all_awake.release();
      });
    }
    Cast cast(builder, size_);
    cast.answer = Answer::None;
    cast.step();
    int bell = 0;
    measure(1, [&] {
      cast.set("bell", ++bell);
      if (wakes_by_itself) return all_awake.acquire();
      cast.step();
    });
    require(cast.holds("heard", bell), "a flow slept through the bell");
  }

  void save_flow() {
    Cast cast(host_.builder(story_), 1);
    cast.step();
    measure(1, [&] { cast.load_flow(cast.save_flow()); });
  }

  void load_flow_after_patch() {
    Cast before(host_.builder(story_), 1);
    before.step();
    const std::string save = before.save_flow();
    Cast after(host_.builder(patched()), 1);
    measure(1, [&] { after.load_flow(save); });
    require(after.first_choice() == before.first_choice(), "the flow lost its offer");
  }

  void keep_world(std::string_view job) {
    Cast cast(host_.builder(story_), size_);
    for (int turn = 0; turn < 3; ++turn) cast.step();
    if (job == "save-world") return measure(1, [&] { cast.save(); });
    if (job == "reload-world") return measure(1, [&] { cast.reload(story_); });
    const std::string save = cast.save();
    const std::string offer = cast.first_choice();
    if (job == "patch-world") cast.reload(patched());
    measure(1, [&] { cast.load(save); });
    require(cast.first_choice() == offer, "a flow lost its offer");
  }

  std::string path_;
  std::size_t size_;
  typename Host::Story story_ = Host::load(path_);
  Host host_;
};

/// The checker runs worlds of its own, so it has just one interface here.
void check_story(const char* path) {
  const Story story = Story::load(path);
  measure(1, [&] {
    const CheckReport report = check(story);
    require(report.exhaustive && report.findings.empty(), "the check did not clear the story");
  });
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  require(argc == 5, "usage: features_bench direct|c|actors|ticks JOB STORY FLOWS_OR_WORLDS");
  const std::string_view through = argv[1];
  const std::string_view job = argv[2];
  const std::size_t size = std::stoul(argv[4]);
  if (job == "check") {
    require(through == "direct", "only 'direct' has the job 'check'");
    check_story(argv[3]);
    return 0;
  }
  if (through == "direct") Jobs<CppHost<Interface::Direct>>(argv[3], size).run(job);
  if (through == "c") Jobs<CHost>(argv[3], size).run(job);
  if (through == "actors") Jobs<CppHost<Interface::Actors>>(argv[3], size).run(job);
  if (through == "ticks") Jobs<CppHost<Interface::Ticks>>(argv[3], size).run(job);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
