#pragma once

// How `play`, `check` and `bench` stand in for the game that a story was written for.

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <troupe/timer.hpp>
#include <troupe/world_builder.hpp>

namespace troupe::cli {

/// What each of some externals gives the story.
using Stubs = std::map<std::string, Value>;

/// Reads `NAME=VALUE`s. A value is JSON if it parses as that, and otherwise a string. Throws `InvalidArgument`.
Stubs parse_stubs(const std::vector<std::string>& arguments);

/// Reads `NAME=V1,V2`s in the same way. A comma inside a JSON value is part of it, if all the values are JSON.
std::map<std::string, std::vector<Value>> parse_stub_lists(const std::vector<std::string>& arguments);

/// Whether `Timer` serves it.
bool is_timers(std::string_view external);

/// The externals that nothing serves: no stub, no ink fallback and not `Timer`. Throws `UnknownName` for a stub of an
/// external that the story does not call.
std::vector<ExternalInfo> unserved_externals(const Story& story, const Stubs& stubs);

/// Throws the error that asks for a stub.
[[noreturn]] void ask_for_stub(const ExternalInfo& external);

/// Serves every external but `Timer`'s. One that nothing else serves is a cue, unless the story uses its result.
template <class World>
WorldBuilder<World>& serve_externals(WorldBuilder<World>& builder, const Story& story, const Stubs& stubs) {
  for (const ExternalInfo& external : unserved_externals(story, stubs)) {
    if (external.result_used_at.empty()) {
      builder.cue(external.name);
    } else {
      builder.pure(external.name, [external](std::span<const Value>) { ask_for_stub(external); });
    }
  }
  for (const auto& [name, result] : stubs) builder.pure(name, [result](std::span<const Value>) { return result; });
  return builder.fallback();
}

}  // namespace troupe::cli
