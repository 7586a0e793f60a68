#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace troupe {

/// Why a call failed. Programs branch on this; people read the message.
enum class ErrorCode {
  Io,               ///< A file could not be read or written.
  BadStory,         ///< The source or JSON is not a story that this version plays.
  BadSave,          ///< The save is cut short, damaged or too new.
  BadPolicy,        ///< A `WorldPolicy` names something that the story lacks.
  BadBinding,       ///< An external is unbound, or bound with the wrong signature.
  UnknownName,      ///< No such knot, variable, function, kind or flow.
  InvalidArgument,  ///< A value or index is out of range for this call.
  WrongState,       ///< The flow cannot do that now, such as advancing while choices wait.
  Stale,            ///< The pick or answer is for a moment that has passed.
  StoryFault,       ///< The story failed while it ran a function for the host.
  Limit,            ///< One of the `Limits` was passed, or memory ran out.
  Gone,             ///< The flow was despawned, or its world or runtime has stopped.
  WouldDeadlock,    ///< A binding, observer or callback made a blocking call.
};

/// The code as a stable snake_case word, for logs and protocols.
std::string_view to_string(ErrorCode code);

/// The one way that Troupe reports a failed call: thrown, or carried to a callback in a `Result`.
class Error : public std::runtime_error {
public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

private:
  ErrorCode code_;
};

}  // namespace troupe
