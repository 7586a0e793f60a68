#pragma once

/// @file
/// Searches a story for its faults. Link `troupe::check`, which needs no actors, or `troupe::testing`.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/object.hpp>

#include <troupe/spawn.hpp>
#include <troupe/world_builder.hpp>

namespace troupe {

/// A place in a story.
struct SourcePlace {
  std::string file;        ///< As in the compiler's messages. Empty for a story from JSON,
  std::uint32_t line = 0;  ///< where this is 0.
  std::string knot;        ///< Or `knot.stitch`. Empty at the top of the story.
};

/// Such as `story.ink:12 (in cellar)`.
std::string to_string(const SourcePlace& place);

/// One thing that a host does.
struct ReplayStep {
  enum class Kind : std::uint8_t {
    Advance,  ///< Starts the flow, wakes it, or answers its async call.
    Pick,
    Wait,  ///< Moves the clock on.
  };

  Kind kind = Kind::Advance;
  std::uint32_t flow = 0;   ///< Among `CheckOptions::flows`.
  std::uint32_t index = 0;  ///< Of the choice, from 0.
  Time wait = {};
  /// For each call to a stub that has several values, which one it gives, from 0. Calls past the end give the first.
  std::vector<std::uint32_t> answers = {};

  bool operator==(const ReplayStep&) const = default;
};

/// A play from the start, which comes out the same every time.
struct Replay {
  /// Reads what `steps_text` writes. Throws `InvalidArgument`.
  static Replay parse(std::int32_t seed, std::string_view steps);

  /// The steps as `troupe play --replay` takes them, such as `1,3x20` or `A,B,A2,+5s,B`.
  [[nodiscard]] std::string steps_text() const;
  /// Only the picks, from 1.
  [[nodiscard]] std::vector<std::uint32_t> picks() const;
  /// The story seed of a flow that has none of its own. The first flow's is `seed`, as is the world's.
  [[nodiscard]] std::int32_t seed_of(std::uint32_t flow) const;

  bool operator==(const Replay&) const = default;

  std::int32_t seed = 1;
  std::vector<ReplayStep> steps = {};
};

/// One fault, which a replay has confirmed.
struct Finding {
  enum class Kind : std::uint8_t {
    Error,   ///< A story error ends the flow.
    Assert,  ///< One of `CheckOptions::assertions` is false, or the condition of a `troupe_assert`.
    Trap,    ///< The flow can reach no ending from here, or sleeps for ever.
  };

  [[nodiscard]] boost::json::object to_json() const;

  Kind kind = Kind::Error;
  std::string message;
  SourcePlace where;
  std::uint32_t flow = 0;  ///< The one that meets it.
  Replay replay;           ///< The shortest that was found. Its last step shows the fault.
};

/// `error`, `assert` or `trap`.
std::string_view to_string(Finding::Kind kind);
/// `file:line: kind: message`.
std::string to_string(const Finding& finding);

/// Whether the search came to a part of the story, and if not, what is known of why.
enum class Reach : std::uint8_t {
  Reached,
  Missed,      ///< The search did not get there, and a longer one may.
  Impossible,  ///< The search was exhaustive, so the conditions on the way there never hold.
  Unlinked,    ///< No divert, choice or call leads there from the start.
};

/// `reached`, `missed`, `impossible` or `unlinked`.
std::string_view to_string(Reach reach);

/// A line, choice or knot. A choice is reached when it is picked.
struct Passage {
  enum class Kind : std::uint8_t { Line, Choice, Knot, Function };  ///< A stitch counts as a knot.

  [[nodiscard]] bool is_line() const { return kind == Kind::Line || kind == Kind::Choice; }

  Kind kind = Kind::Line;
  SourcePlace where;
  std::string text;  ///< As `SourceEntry::text`; or a knot's name.
  Reach reach = Reach::Missed;
  std::uint64_t plays = 0;  ///< How many of the random plays came there.
};

/// An `END` or `DONE` at which a flow was seen to end.
struct Ending {
  SourcePlace where;
  std::string last_line;    ///< What one play said before it.
  std::uint64_t plays = 0;  ///< How many of the random plays ended there.
};

/// A story's knots, and the ways between them, laid out on a grid. Each knot stands to the right of its `parent`, the
/// knot before it on a shortest way from the start, and the first child shares its parent's row. A branch that runs out
/// of columns goes on lower down, from column 0. So the lines to parents never cross.
struct KnotMap {
  struct Knot {
    std::string name;  ///< Empty for the top of the story.
    SourcePlace where;
    Reach reach = Reach::Missed;
    std::uint64_t plays = 0;
    std::uint32_t lines = 0;  ///< With its choices, and with those of its stitches.
    std::uint32_t lines_reached = 0;
    bool has_ending = false;
    std::vector<std::size_t> findings = {};  ///< Among the report's.
    std::vector<std::size_t> leads_to = {};  ///< Among `knots`.
    std::optional<std::size_t> parent = {};
    std::uint32_t row = 0;
    std::uint32_t column = 0;
  };

  /// Sets each knot's `parent`, `row` and `column` from `leads_to`, for a grid of at least 2 columns.
  void lay_out(std::uint32_t columns);
  [[nodiscard]] boost::json::array to_json() const;

  std::vector<Knot> knots;  ///< In the order of the source, without functions.
};

struct CheckReport {
  /// How the random plays went. With several flows, each flow's part counts as a play.
  struct Plays {
    std::uint64_t total = 0;
    std::uint64_t errors = 0;
    std::uint64_t unfinished = 0;  ///< Still going after 1,000 steps, or stuck.
  };

  /// The lines and choices that have this reach, or all of them.
  [[nodiscard]] std::size_t lines(std::optional<Reach> reach = {}) const;

  [[nodiscard]] boost::json::object to_json() const;
  /// A test suite of this name, with a failed case for each finding.
  [[nodiscard]] std::string to_junit(std::string_view name) const;
  /// Empty for a story from JSON, which has no lines to name.
  [[nodiscard]] std::string to_lcov() const;
  /// One page that needs no other file. `sources` has the text of each of `files`; for one that it lacks, the page
  /// shows the passages. `command` is what each finding's `--seed` and `--replay` are to follow.
  [[nodiscard]] std::string to_html(std::string_view title, const std::map<std::string, std::string>& sources,
                                    std::string_view command) const;

  std::vector<Finding> findings;  ///< By file and line.
  /// Every state that the story can come to was tried. If not, `bounds` says what stood in the way.
  bool exhaustive = false;
  std::vector<std::string> bounds;
  std::uint64_t states = 0;  ///< The steps run.
  double seconds = 0;
  std::uint32_t flows = 1;
  std::vector<std::string> files;
  std::vector<Passage> passages;  ///< In the order of the source.
  std::vector<Ending> endings;
  Plays plays;
  KnotMap map;
};

struct CheckProgress {
  std::uint64_t states = 0;
  double seconds = 0;
  std::size_t lines = 0;
  std::size_t lines_reached = 0;
  std::size_t findings = 0;  ///< Not yet confirmed.
};

struct CheckOptions {
  static constexpr std::size_t most_flows = 26;
  static constexpr std::size_t most_assertions = 64;

  /// The search ends sooner if it is exhaustive. Shortening and confirming the findings may take a fifth more.
  std::chrono::duration<double> time = std::chrono::seconds(10);
  /// It also ends after about this many steps. On one thread, a search that this ends is the same in every run.
  std::uint64_t most_states = UINT64_MAX;
  /// Each has a world of its own. With more than one, the bindings must be safe to call from several at once.
  unsigned threads = 1;
  /// For the states that it keeps, beside the story itself.
  std::size_t memory_bytes = std::size_t{1} << 30;

  /// The flows of the world, whose steps are tried in every order.
  std::vector<SpawnOptions> flows = {SpawnOptions{}};
  /// Ink expressions that must be true after every step.
  std::vector<std::string> assertions = {};
  /// The values that an external may give, in place of its binding or fallback. Each is tried at each call. For one
  /// that is bound as async, they are its answers. With no values, the search goes no further than a call.
  std::map<std::string, std::vector<Value>> stubs = {};
  /// Puts the host's own state back as it was at the start, if the bindings change any. It needs a single thread.
  std::function<void()> reset = {};
  bool traps = true;  ///< Whether to look for them.

  /// Random plays to make first, for the odds of each passage and ending. They get a tenth of the time at most.
  std::uint64_t plays = 0;
  /// Only plays at random, for the whole time or else for so many `plays`.
  bool random_only = false;

  /// Hears about ten times a second, on the calling thread, and returns whether to go on.
  std::function<bool(const CheckProgress&)> progress = {};
};

/// Hears of each step of a replay, with its turn. That is null for a wait, and for a flow that only sleeps on.
using ReplayListener = std::function<void(const ReplayStep&, const Turn*)>;

namespace detail {

struct CheckAccess {
  static const Story& story(const auto& builder) { return builder.story_; }
  static const WorldPlan& plan(const auto& builder) { return builder.plan_; }
};

CheckReport check(const Story& story, const WorldPlan& plan, const CheckOptions& options);
std::vector<Finding> replay(const Story& story, const WorldPlan& plan, const CheckOptions& options,
                            const Replay& replay, const ReplayListener& listener);

}  // namespace detail

/// Searches the worlds that a builder describes, with its policy, limits, kinds and bindings, on a virtual clock. Its
/// listeners, journal, seed and pinning are not used, and nor are the functions of its async bindings.
/// Throws what `start` or `spawn` would, and `InvalidArgument` or `UnknownName` for a wrong option.
template <class World>
CheckReport check(const WorldBuilder<World>& builder, const CheckOptions& options = {}) {
  return detail::check(detail::CheckAccess::story(builder), detail::CheckAccess::plan(builder), options);
}

/// The same for a story whose externals run their ink fallbacks.
CheckReport check(const Story& story, const CheckOptions& options = {});

/// Plays some steps in a new world, and gives the faults that they meet. It has a trap if it can show, within the
/// options' time and memory, that they end in one. Throws as `check` does, and `InvalidArgument` for a step that the
/// story does not allow.
template <class World>
std::vector<Finding> replay(const WorldBuilder<World>& builder, const Replay& steps, const CheckOptions& options = {},
                            const ReplayListener& listener = {}) {
  return detail::replay(detail::CheckAccess::story(builder), detail::CheckAccess::plan(builder), options, steps,
                        listener);
}

}  // namespace troupe
