#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <troupe/recycled_vector.hpp>
#include <troupe/value.hpp>

namespace troupe {

/// Names a flow within its world, also across saves. Ids rise in the order that flows were spawned.
enum class FlowId : std::uint64_t {};

/// Names one answer of one flow. A pick or an async result carries it, so a late one is refused.
struct TurnId {
  FlowId flow{};
  std::uint64_t number = 0;  ///< Counts the flow's answers from 1, and is saved with it.
  std::uint32_t era = 0;     ///< Changes with each load of the flow. Only lockstep worlds have the same ones.

  bool operator==(const TurnId&) const = default;
};

/// A line of text, without its newline. A line with neither text nor tags is never delivered.
struct Line {
  std::string text;
  std::vector<std::string> tags = {};

  bool operator==(const Line&) const = default;
};

/// One of the choices of one turn.
struct Pick {
  TurnId turn;
  std::size_t index = 0;  ///< From 0.

  bool operator==(const Pick&) const = default;
};

struct Choice {
  std::string text;
  std::vector<std::string> tags;
  Pick pick;

  bool operator==(const Choice&) const = default;
};

/// One message of a translated story, as it was said. Audio can be named by its id and variant.
struct Utterance {
  enum class Of : std::uint8_t { Line, Choice };

  Of of = Of::Line;
  std::uint32_t index = 0;  ///< Among the turn's lines, or its choices. A line of glued pieces has one for each.
  std::string id;           ///< As in the catalog of the flow's language.
  std::string variant;      ///< The branch that each select took, as in `yes-2`. Empty if the message has none.

  bool operator==(const Utterance&) const = default;
};

/// A call to an external that is bound as a cue.
struct Cue {
  std::string name;
  std::vector<Value> arguments;
  std::size_t position = 0;  ///< How many of the turn's lines come before it.
};

/// A call to an async external, on which the flow is parked until the host resolves or fails it.
struct AsyncCall {
  std::string name;
  std::vector<Value> arguments;
  TurnId turn;
  bool resumed = false;  ///< The call was made before the flow was saved, and is announced again.
};

/// Why a flow stopped.
enum class Status : std::uint8_t {
  Ready,     ///< It can advance: it is new, or has more to say after a line or an interruption.
  Choosing,  ///< It offers choices.
  Waiting,   ///< It made an async call.
  Sleeping,  ///< It waits for a condition, and goes on by itself when that holds.
  Ended,     ///< It reached `DONE` or `END` with no choices. It keeps its Local state and can jump.
  Faulted,   ///< A story error ended it. It too can jump.
};

std::string_view to_string(Status status);

/// How far a step runs.
enum class Pace : std::uint8_t {
  Turn,  ///< To the next choices, end or wait.
  Line,  ///< To the end of the next line, if that comes first.
};

/// What one step of a flow said, and where it stopped.
struct Turn {
  TurnId id;
  Status status = Status::Ready;
  RecycledVector<Line> lines;
  RecycledVector<Choice> choices;
  std::vector<Cue> cues;
  std::optional<AsyncCall> call;  ///< When `Waiting`.
  std::string error;              ///< When `Faulted`: what went wrong, where, and the ink call stack.
  std::vector<std::string> warnings;

  /// Another flow changed the world so that the choice picked no longer holds. The pick was not taken,
  /// and this turn has the choices that still stand, or whatever followed when none did.
  bool pick_refused = false;

  /// The story has given the offer a time limit or a condition, and goes on by itself unless a pick comes first.
  /// A pick that comes too late is refused.
  bool may_expire = false;
  /// How many interrupted places the flow has still to go back to.
  std::uint32_t interrupted = 0;
  /// Of the lines and then the choices, in order. Empty unless the story is `translated`.
  std::vector<Utterance> utterances;

  /// Whether the flow may take its next step with no request.
  [[nodiscard]] bool wakes_by_itself() const { return status == Status::Sleeping || may_expire; }
  [[nodiscard]] bool ended() const { return status == Status::Ended || status == Status::Faulted; }

  /// The lines, each followed by a newline.
  [[nodiscard]] std::string text() const;
};

/// What an ink function gave the host.
struct CallResult {
  Value value;
  std::vector<Line> lines;
  std::vector<Cue> cues;
  std::vector<Utterance> utterances = {};  ///< Of the lines. Empty unless the story is `translated`.
};

}  // namespace troupe
