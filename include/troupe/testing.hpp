#pragma once

/// @file
/// A kit for testing a game or a service against Troupe's real actors. Link `troupe::testing`. It needs no test
/// framework; `<troupe/testing/catch.hpp>` adds Catch2's matchers.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <troupe/check.hpp>
#include <troupe/runtime.hpp>

namespace troupe::testing {

/// The story checker, which takes the builder of any world, with its bindings. See <troupe/check.hpp>.
using troupe::check;
using troupe::replay;

/// The seeds from 1 to `count`. In the environment, `TROUPE_SEEDS` gives another count, and `TROUPE_SEED`
/// gives one seed to replay.
std::vector<std::uint64_t> seeds(std::uint64_t count);

/// What a failure should print for its seed.
std::string replay_hint(std::uint64_t seed);

/// One message, as it reached its actor.
struct Delivery {
  std::string actor;    ///< Such as `world`, `collector`, `registry Timer` or `flow guard`, by key or else by id.
  std::string message;  ///< Such as `Run`, `Write`, `Serve` or `Sweep`; or `msg::Advance` from CAF.

  bool operator==(const Delivery&) const = default;
};

/// Which of a story's knots, stitches and functions have run, in any number of test runtimes.
class Coverage {
public:
  /// Throws `InvalidArgument` unless the story was compiled with `count_all_visits`.
  explicit Coverage(Story story);

  /// In the story's order. The standard include and the fallbacks of externals are left out.
  [[nodiscard]] std::vector<std::string> never_visited() const { return *unvisited_; }

private:
  friend class TestRuntime;

  void note_visits(const actors::FlowActor& flow) const;

  Story story_;
  std::shared_ptr<std::vector<std::string>> unvisited_;
};

/// A runtime with no threads. Nothing happens until a message is delivered: by `step`, by `settle`, or by a
/// blocking call such as `Future::get`, which delivers until it has its answer and throws `WouldDeadlock`
/// if that can never come. Which actor goes next is drawn from the seed, as are token ids and the seeds of
/// worlds, so a test replays exactly. Its clock is manual.
///
/// Only the thread that made it may use it and its worlds. Destroying it finishes the requests in flight, so
/// declare it after whatever its bindings use. If an exception destroys it, it prints its seed to standard error.
class TestRuntime {
public:
  explicit TestRuntime(std::uint64_t seed = seeds(1).front());
  TestRuntime(const TestRuntime&) = delete;
  TestRuntime& operator=(const TestRuntime&) = delete;
  ~TestRuntime();

  [[nodiscard]] WorldBuilder<World> world(Story story) { return runtime().world(std::move(story)); }
  /// For code under test that takes a `Runtime&`.
  [[nodiscard]] Runtime& runtime();
  [[nodiscard]] std::uint64_t seed() const;

  /// Delivers one message, or gives nothing if none is waiting. Pinned actors wait for their `FrameLoop`.
  std::optional<Delivery> step();
  /// Delivers messages until `done` holds, which it returns; false means that they ran out first.
  bool step_until(const std::function<bool()>& done);
  /// Delivers messages, and pumps this thread's frame loops, until nothing is left to do. Throws `Limit`
  /// after `most` of them, as when two flows wake each other for ever.
  void settle(std::size_t most = 10'000'000);

  /// A real worker runs an idle world or registry in place, with no message. From now on the seed decides whether
  /// to, which reaches more interleavings. Those visits are not in the trace, so one `step` may do more.
  void allow_shortcuts();

  [[nodiscard]] Time now() const;
  /// Moves the clock on. What that wakes runs as messages are delivered.
  void advance_clock(Time by);

  /// Each delivery so far.
  [[nodiscard]] std::vector<Delivery> trace() const;
  /// The same as numbered lines, such as `12  world <- Write`.
  [[nodiscard]] std::string trace_text() const;
  void clear_trace();

  /// What observers and callbacks have thrown.
  [[nodiscard]] const std::vector<std::string>& errors() const;

  /// Counts the visits of this runtime's flows in `coverage` from now on.
  void track(const Coverage& coverage);

private:
  class Scheduler;

  std::unique_ptr<Scheduler> scheduler_;
};

/// Stands in for a binding of any class and any number of arguments, and records its calls. Copies share
/// the record, which keeps alive the handles in it.
class ScriptedBinding {
public:
  struct Record {
    FlowId flow{};
    std::string key;
    std::vector<Value> arguments;
  };

  /// Gives each call the next result. A call after the last one faults its flow.
  static ScriptedBinding returning(std::vector<Value> results);
  /// Gives every call this result, as suits a pure binding or a query, which may run again.
  static ScriptedBinding always(Value result = {});

  Value operator()(Call& call, std::span<const Value> arguments) const;

  [[nodiscard]] const std::vector<Record>& calls() const { return script_->calls; }

private:
  struct Script {
    std::vector<Value> results;
    bool repeats = false;
    std::vector<Record> calls = {};
  };

  explicit ScriptedBinding(Script script) : script_(std::make_shared<Script>(std::move(script))) {}

  std::shared_ptr<Script> script_;
};

/// The choice with this text, or else the only one that contains it. Throws `InvalidArgument`, listing them.
Pick pick(const Turn& turn, std::string_view text);

/// A turn's status, lines, cues, choices and error, for a failure's message.
std::string describe(const Turn& turn);

}  // namespace troupe::testing
