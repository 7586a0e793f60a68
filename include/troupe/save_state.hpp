#pragma once

/// @file
/// A save as plain data, to read and change without its story. Members have the names that docs/saves.md gives them.
/// Each `other` holds, as JSON, the members that have no type here, and is written back as it is.

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/value.hpp>

#include <troupe/limits.hpp>
#include <troupe/save.hpp>
#include <troupe/saved_cue.hpp>
#include <troupe/turn.hpp>
#include <troupe/value.hpp>

namespace troupe {

/// What a save calls a variable or a place.
struct DefinitionId {
  std::uint64_t bits = 0;  ///< A tag in the top byte, over 56 bits of a hash.

  /// `module` is that of `#@module`, if the story declares one there.
  static DefinitionId variable(std::string_view name, std::string_view module = {});
  /// A knot, stitch or label, such as `forest.clearing`.
  static DefinitionId place(std::string_view path, std::string_view module = {});
  /// The reverse of `to_string`. Gives nothing for any other text.
  static std::optional<DefinitionId> parse(std::string_view text);

  auto operator<=>(const DefinitionId&) const = default;
  friend std::size_t hash_value(DefinitionId id) { return static_cast<std::size_t>(id.bits); }
};

/// Such as `$02_2473253812a959`.
std::string to_string(DefinitionId id);

/// How often a place was visited, or on which turn it last was.
struct VisitEntry {
  DefinitionId id;
  std::optional<std::string> path = {};  ///< Its name, if it has one.
  std::uint32_t count = 0;
  boost::json::object other = {};

  bool operator==(const VisitEntry&) const = default;
};

/// The missing result of a function.
struct SavedVoid {
  bool operator==(const SavedVoid&) const = default;
};

/// A tag of a choice that is still being put together.
struct SavedTag {
  std::string text;

  bool operator==(const SavedTag&) const = default;
};

/// A `ref` argument.
struct SavedRef {
  std::string name;
  std::optional<std::uint32_t> frame = {};  ///< The frame that has the temporary, or nothing for a global.

  bool operator==(const SavedRef&) const = default;
};

/// What a temporary or an operand holds.
using SavedValue = std::variant<Value, SavedVoid, SavedTag, SavedRef>;

/// The outermost level of a flow, or a function or tunnel that it is inside.
struct SavedFrame {
  std::map<std::string, SavedValue> temporaries;
  std::optional<DefinitionId> call = {};  ///< Where it was called from.
  std::optional<std::uint32_t> text_start = {};
  std::optional<DefinitionId> shared_text = {};
  boost::json::object other = {};

  bool operator==(const SavedFrame&) const = default;
};

/// A choice that a flow has gathered. It may be a fallback.
struct SavedChoice {
  DefinitionId at;
  std::string text = {};
  std::vector<std::string> tags = {};
  std::optional<std::uint32_t> visits = {};
  bool withdrawn = false;
  std::optional<std::uint32_t> stack = {};  ///< An index into `SuspendedFlow::stacks`.
  std::optional<DefinitionId> fork = {};
  std::optional<std::uint32_t> fork_depth = {};
  bool unchecked = false;
  boost::json::object other = {};

  bool operator==(const SavedChoice&) const = default;
};

/// Where a flow goes on when the thread that it started there is done.
struct SavedThread {
  DefinitionId at;
  std::optional<std::uint32_t> stack = {};
  boost::json::object other = {};

  bool operator==(const SavedThread&) const = default;
};

/// Where a flow stands in the middle of a turn.
struct SavedPosition {
  DefinitionId at;
  bool entering = false;  ///< It has yet to start at the knot `at`, and `operands` are the arguments.
  std::optional<std::uint32_t> stack = {};
  std::vector<SavedThread> threads = {};
  std::vector<SavedValue> operands = {};
  boost::json::object other = {};  ///< It has `draft`, the unfinished line.

  bool operator==(const SavedPosition&) const = default;
};

/// The place of a flow that has started and not ended.
struct SuspendedFlow {
  std::vector<SavedChoice> choices;
  bool stale = false;  ///< A flow has written to the world since the choices were gathered.
  std::optional<SavedPosition> position = {};
  /// Each has its outermost frame first. Choices and threads whose stacks are equal share one.
  std::vector<std::vector<SavedFrame>> stacks = {};
  boost::json::object other = {};

  bool operator==(const SuspendedFlow&) const = default;
};

/// One thing that a flow said. A tag belongs to the next line.
struct SaidEntry {
  enum class Kind : std::uint8_t { Tag, Line, Warning, Error };

  Kind kind = Kind::Line;
  std::string text = {};

  bool operator==(const SaidEntry&) const = default;
};

/// The condition that wakes a flow.
struct SavedWake {
  Value condition;
  std::optional<DefinitionId> knot = {};
  bool every_time = false;
  bool spent = false;
  boost::json::object other = {};

  bool operator==(const SavedWake&) const = default;
};

/// A place that a flow goes back to when the knot that interrupted it ends.
struct InterruptedPlace {
  Status status = Status::Ready;
  std::optional<SuspendedFlow> suspended = {};
  boost::json::object other = {};

  bool operator==(const InterruptedPlace&) const = default;
};

struct FlowHeader {
  FlowId id{};
  std::string key = {};
  std::uint64_t turn = 0;
  Status status = Status::Ready;
  std::vector<SaidEntry> said = {};  ///< Its last turn.
  std::optional<SavedWake> wake = {};
  bool by_line = false;                            ///< Its last step had `Pace::Line`.
  std::vector<InterruptedPlace> interrupted = {};  ///< The latest first.
  boost::json::object other = {};

  bool operator==(const FlowHeader&) const = default;
};

/// The recipe of one token.
struct HandleEntry {
  std::uint64_t id = 0;
  boost::json::value key = nullptr;  ///< Its `SaveKey`.
  boost::json::object other = {};

  bool operator==(const HandleEntry&) const = default;
};

/// State that the story has no place for, which is kept for a version of it that has. Erase what should be forgotten.
struct CarriedState {
  std::map<std::string, Value> globals;
  std::map<std::string, DefinitionId> global_ids = {};
  std::map<std::string, Value> stand_ins = {};
  boost::json::array places = {};
  boost::json::object other = {};

  bool operator==(const CarriedState&) const = default;
};

/// The save of a world, of a flow or of an entry; or one flow in a world's save. As with `Value`, one that holds a NaN
/// equals nothing.
struct SaveState {
  std::uint16_t version = save_format_version;
  std::map<std::string, Value> globals = {};
  std::map<std::string, DefinitionId> global_ids = {};
  std::vector<VisitEntry> visits = {};
  std::vector<VisitEntry> turns = {};  ///< `count` is `TURNS()` at the last visit.
  std::uint32_t turn_index = 0;
  std::int32_t rng_seed = 0;
  std::int32_t previous_random = 0;
  std::optional<SuspendedFlow> suspended = {};

  std::optional<FlowHeader> flow = {};  ///< Of a flow.
  std::uint64_t spawned = 0;            ///< Of a world: the greatest flow id given.
  std::vector<SaveState> flows;         ///< Of a world.
  /// By the name of their kind, oldest resource first.
  std::map<std::string, std::vector<HandleEntry>> handles = {};
  CarriedState carried = {};
  std::vector<SavedCue> cues = {};  ///< Oldest first. In a world's save, the top one has those of all flows.

  /// Globals that hold a function's missing result. They read as Null, and keep that result unless they are changed.
  std::set<std::string> void_globals = {};
  /// Members that the save did not have, as an entry lacks most. They are left out for as long as they are empty or 0.
  std::set<std::string> omitted = {"flows", "spawned"};
  boost::json::object other = {};  ///< It has what finds the save's places again in an edited story.

  bool operator==(const SaveState&) const = default;
};

/// Throws `BadSave`, also for a save of C# ink or inkjs; or `Limit`.
SaveState read_save_state(std::string_view text, const LoadLimits& limits = save_limits);

/// A save in the state's own `version`, with counts and flows in the order of their ids. Whether it fits a story is
/// checked when it is loaded.
Save to_save(const SaveState& state);

}  // namespace troupe

/// @cond
template <>
struct std::hash<troupe::DefinitionId> {
  std::size_t operator()(troupe::DefinitionId id) const noexcept { return hash_value(id); }
};
/// @endcond
