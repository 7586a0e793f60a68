#include "bench.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <concepts>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include <troupe/troupe.hpp>

#include "latch.hpp"
#include "terminal.hpp"
#include "translation.hpp"

namespace troupe::cli {
namespace {

using BenchClock = std::chrono::steady_clock;

/// Plays 1 to `plays`, of which `lanes` are in flight at once.
struct Batch {
  std::string_view label;
  std::uint32_t plays;
  std::uint32_t turns;
  std::uint32_t lanes;
  bool park;  ///< A flow stays alive when its play stops.
  std::string language;
};

struct Tally {
  void add(const Tally& other) {
    turns += other.turns;
    lines += other.lines;
    bytes += other.bytes;
    errors += other.errors;
    if (first_error.empty()) first_error = other.first_error;
  }

  void note_error(std::string_view message) {
    if (errors++ == 0) first_error = message;
  }

  std::uint64_t turns = 0;
  std::uint64_t lines = 0;
  std::uint64_t bytes = 0;
  std::uint64_t errors = 0;
  std::string first_error;
};

/// Makes every `lanes`th play of a batch, one after another. Lanes share nothing that they write.
class Lane {
public:
  Lane(const Batch& batch, std::uint32_t index) : batch_(batch), next_play_(std::uint64_t{index} + 1) {}

  /// How to spawn the next play's flow, if there is one.
  std::optional<SpawnOptions> begin_play() {
    if (next_play_ > batch_.plays) return std::nullopt;
    const auto play = static_cast<std::uint32_t>(std::exchange(next_play_, next_play_ + batch_.lanes));
    random_ = play * 2654435761U;
    turns_left_ = batch_.turns;
    begun_.store(begun() + 1, std::memory_order_relaxed);
    return SpawnOptions{.seed = static_cast<std::int32_t>(play), .language = batch_.language};
  }

  /// Counts a turn, and gives the pick, or null if the play stops here.
  const Pick* read(const Turn& turn) {
    ++tally.turns;
    for (const Line& line : turn.lines) {
      tally.lines += line.text.empty() ? 0 : 1;
      tally.bytes += line.text.size();
    }
    if (turn.status == Status::Faulted) tally.note_error(turn.error);
    if (--turns_left_ == 0 || turn.choices.empty()) return nullptr;
    random_ = random_ * 1664525U + 1013904223U;
    return &turn.choices[(random_ >> 16) % static_cast<std::uint32_t>(turn.choices.size())].pick;
  }

  /// Any thread may ask.
  [[nodiscard]] std::uint32_t begun() const { return begun_.load(std::memory_order_relaxed); }

  Tally tally;

private:
  const Batch& batch_;
  std::uint64_t next_play_;
  std::uint32_t random_ = 0;
  std::uint32_t turns_left_ = 0;
  std::atomic<std::uint32_t> begun_{0};
};

template <class T>
T&& settled(T&& result) {
  return std::forward<T>(result);
}
template <class T>
T settled(Future<T>&& result) {
  return result.get();
}

/// Where the plays take place: in one world, or each in a world of its own.
template <class AnyWorld>
class Driver {
public:
  Driver(WorldBuilder<AnyWorld> builder, const BenchCommand& command)
      : builder_(std::move(builder)), world_each_(command.world_each), world_(builder_.start()) {}

  [[nodiscard]] std::map<std::string, Value> variables() const { return settled(world_.variables()); }
  HandleRetentionMetrics collect() { return settled(world_.collect()); }

protected:
  using AnyFlow = decltype(std::declval<AnyWorld&>().spawn());

  struct Seat {
    Lane* lane;
    std::optional<AnyWorld> own_world = {};
    std::optional<AnyFlow> flow = {};
    Pick pick = {};
  };

  /// Spawns the flow of a lane's next play, if it has one.
  bool begin_play(Seat& seat) {
    const std::optional<SpawnOptions> options = seat.lane->begin_play();
    if (!options) return false;
    if (world_each_) seat.own_world = builder_.start();
    seat.flow = (seat.own_world ? *seat.own_world : world_).spawn(*options);
    return true;
  }

  /// For actors.
  static Future<void> end_play(Seat& seat) { return seat.own_world ? seat.own_world->stop() : seat.flow->despawn(); }

private:
  WorldBuilder<AnyWorld> builder_;
  bool world_each_;
  AnyWorld world_;
};

/// The calling thread makes each call and waits for it, each flow waiting behind the others.
template <class AnyWorld>
class WaitingDriver : public Driver<AnyWorld> {
public:
  WaitingDriver(WorldBuilder<AnyWorld> builder, const BenchCommand& command)
      : Driver<AnyWorld>(std::move(builder), command), reuse_turn_(command.reuse_turn) {}

  void run(std::deque<Lane>& lanes, bool park) {
    std::vector<Seat> seats;
    seats.reserve(lanes.size());
    for (Lane& lane : lanes) seats.push_back({&lane});
    while (!seats.empty()) std::erase_if(seats, [&](Seat& seat) { return !step(seat, park); });
  }

private:
  using typename Driver<AnyWorld>::Seat;

  /// Returns whether the play goes on.
  bool take_turn(Seat& seat, bool fresh) {
    const auto read = [&](const Turn& turn) {
      const Pick* pick = seat.lane->read(turn);
      if (pick != nullptr) seat.pick = *pick;
      return pick != nullptr;
    };
    if constexpr (std::same_as<AnyWorld, DirectWorld>) {
      if (reuse_turn_) {
        fresh ? seat.flow->advance_into(turn_) : seat.flow->choose_into(turn_, seat.pick);
        return read(turn_);
      }
    }
    return fresh ? read(settled(seat.flow->advance())) : read(settled(seat.flow->choose(seat.pick)));
  }

  /// Returns whether the lane had anything left to do.
  bool step(Seat& seat, bool park) {
    const bool fresh = !seat.flow;
    if (fresh && !this->begin_play(seat)) return false;
    if (take_turn(seat, fresh)) return true;
    if (park) {
      parked_.push_back(std::move(*seat.flow));
    } else if constexpr (std::same_as<AnyWorld, World>) {
      this->end_play(seat).get();
    }
    seat.flow.reset();
    return true;
  }

  bool reuse_turn_;
  Turn turn_;
  std::vector<typename Driver<AnyWorld>::AnyFlow> parked_;
};

/// Each answer sends its flow the next request, which queues behind the other flows' requests.
class CallbackDriver : public Driver<World> {
public:
  using Driver::Driver;

  void run(std::deque<Lane>& lanes, bool park) {
    park_ = park;
    finished_.emplace(lanes.size());
    seats_.clear();
    for (Lane& lane : lanes) begin(seats_.emplace_back(Seat{&lane}));
    finished_->wait();
  }

private:
  void begin(Seat& seat) {
    if (!begin_play(seat)) return finished_->count_down();
    await(seat, seat.flow->advance());
  }

  void await(Seat& seat, Future<Turn> answer) {
    answer.then([this, &seat](const Result<Turn>& turn) {
      try {
        if (const Pick* pick = seat.lane->read(turn.value())) return await(seat, seat.flow->choose(*pick));
        if (park_) return begin(seat);
        end_play(seat).then([this, &seat](const Result<void>&) { begin(seat); });
      } catch (const std::exception& error) {
        seat.lane->tally.note_error(error.what());
        finished_->count_down();
      }
    });
  }

  std::deque<Seat> seats_;
  std::optional<Latch> finished_;
  bool park_ = false;
};

/// Keeps a count of the plays on a terminal's last line, until it is told to stop.
void show_progress(const std::stop_token& stop, const Batch& batch, const std::deque<Lane>& lanes) {
  constexpr std::chrono::milliseconds interval(500);
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  while (!sleeper.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
    std::uint64_t begun = 0;
    for (const Lane& lane : lanes) begun += lane.begun();
    fmt::print(stderr, "\r{} {} of {}", batch.label, begun, batch.plays);
  }
  fmt::print(stderr, "\r{:{}}\r", "", fmt::formatted_size("{0} {1} of {1}", batch.label, batch.plays));
}

struct BatchResult {
  Tally tally;
  double seconds = 0;
};

BatchResult run_batch(auto& driver, const Batch& batch) {
  std::deque<Lane> lanes;
  for (std::uint32_t index = 0; index < std::min(batch.lanes, batch.plays); ++index) lanes.emplace_back(batch, index);
  std::jthread progress;
  if (terminal_width(stderr) != 0) progress = std::jthread(show_progress, std::cref(batch), std::cref(lanes));
  const BenchClock::time_point start = BenchClock::now();
  driver.run(lanes, batch.park);
  BatchResult result{.seconds = std::chrono::duration<double>(BenchClock::now() - start).count()};
  for (const Lane& lane : lanes) result.tally.add(lane.tally);
  return result;
}

int measure(auto& driver, const BenchCommand& command, const std::string& language, double load_seconds) {
  constexpr std::uint32_t usual_flows = 1000;
  const std::uint32_t lanes = command.flows != 0 ? command.flows : command.direct || command.get ? 1 : usual_flows;
  run_batch(driver, {"parking", command.idle, command.idle_turns, lanes, true, language});
  const auto [tally, seconds] = run_batch(driver, {"playing", command.plays, command.turns, lanes, false, language});
  const KindRetention timers = driver.collect()[std::string(Timer::KIND)];

  if (command.json) {
    const boost::json::object report{
        {"turns", tally.turns},
        {"lines", tally.lines},
        {"bytes", tally.bytes},
        {"seconds", seconds},
        {"load_seconds", load_seconds},
        {"errors", tally.errors},
        {"globals", to_json(driver.variables())},
        {"handles", {{"minted", timers.minted}, {"dropped", timers.dropped}, {"live", timers.live}}}};
    write_out(boost::json::serialize(report) + '\n');
  } else {
    write_out(fmt::format("{} turns, {} lines and {} bytes in {:.3f} s: {:.0f} turns a second\n", tally.turns,
                          tally.lines, tally.bytes, seconds, static_cast<double>(tally.turns) / seconds));
    if (timers.minted != 0) {
      write_out(fmt::format("handles: {} minted, {} dropped, {} live\n", timers.minted, timers.dropped, timers.live));
    }
  }
  if (tally.errors == 0) return 0;
  fmt::print(stderr, "troupe: {} of {} plays ended in an error, such as: {}\n", tally.errors, command.plays,
             harmless(tally.first_error));
  return 1;
}

}  // namespace

int bench(const BenchCommand& command) {
  const BenchClock::time_point start = BenchClock::now();
  const StoryInLanguage loaded = with_locales(Story::load(command.story), command.locales);
  const Story& story = loaded.story;
  const double load_seconds = std::chrono::duration<double>(BenchClock::now() - start).count();
  const auto planned = [&](auto builder) {
    serve_externals(builder, story, command.stubs).policy(command.policy).seed(1);
    if (std::ranges::any_of(story.externals(), is_timers)) builder.kind(Timer{});
    return builder;
  };
  if (command.direct) {
    WaitingDriver<DirectWorld> driver(planned(direct(story)), command);
    return measure(driver, command, loaded.language, load_seconds);
  }
  if constexpr (TROUPE_HAS_ACTORS) {
    // The runtime stops first, so that no callback outlives the driver.
    std::optional<CallbackDriver> driver;
    Runtime runtime({.threads = command.threads});
    if (command.get) {
      WaitingDriver<World> waiting(planned(runtime.world(story)), command);
      return measure(waiting, command, loaded.language, load_seconds);
    }
    return measure(driver.emplace(planned(runtime.world(story)), command), command, loaded.language, load_seconds);
  } else {
    throw Error(ErrorCode::InvalidArgument, "this troupe was built without the actors; give bench --direct");
  }
}

}  // namespace troupe::cli
