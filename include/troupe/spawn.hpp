#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <troupe/value.hpp>

namespace troupe {

enum class WakePolicy : std::uint8_t {
  Once,
  EveryTime,  ///< Each time that a check finds the condition true after one found it false.
};

/// The host's order to wake a flow when an ink condition holds. A flow that is at choices or in a call
/// then is woken when it next comes to rest, if the condition still holds.
struct WakeCondition {
  /// An ink function that writes nothing, with its arguments: `{"alarm_raised"}`.
  Closure condition;
  /// Where the flow goes on waking. If empty, it goes on from where it is, so it must be `Ready`.
  std::string knot = {};
  WakePolicy policy = WakePolicy::Once;
};

struct SpawnOptions {
  std::string knot = {};  ///< A knot or `knot.stitch`; empty for the start of the story.
  std::vector<Value> arguments = {};
  std::map<std::string, Value> locals = {};  ///< First values for variables that are Local.
  std::string key = {};                      ///< The host's name for the flow, unique in its world; may be empty.
  /// Ink's `storySeed`. Each flow gets one of its own unless this is set. Unused when random numbers are World.
  std::optional<std::int32_t> seed = {};
  std::optional<WakeCondition> asleep_until = {};
  /// As for `set_language`. If empty, a new flow has the source language, and one that is reset keeps its own.
  std::string language = {};
};

}  // namespace troupe
