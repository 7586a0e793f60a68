#pragma once

// Giving cues and async calls to the host: as a step ends, and again when a load brings them back.

#include <cstdint>
#include <span>

#include <troupe/save.hpp>
#include <troupe/saved_cue.hpp>

#include "core/environment.hpp"
#include "core/host_calls.hpp"

namespace troupe::detail {

/// For a finished step: gives its cues, and its async call, to the bindings that have a function for them. A function
/// that throws faults the step. A pinned one is only queued, since the step does not wait for it.
void announce_calls(Environment& environment, const Caller& caller, const Resolver* resolver);

/// Gives its binding an async call that came from a save, if that has a function. One that throws fails the call.
void announce_again(Environment& environment, const Setup& setup, const FlowRecord& flow, const AsyncCall& async,
                    const Resolver& resolver);

/// Delivers a save's cues, whose resources have been rebuilt. Those that the world has no way to deliver stay in its
/// outbox, so later saves carry them along. `era` is that of their flows.
void restore_cues(Environment& environment, std::span<const SavedCue> cues, std::uint32_t era) noexcept;

/// Fits a save's cues to the world, before anything changes. Those that it can only carry are reported, or dropped if
/// the options say so.
void prepare_cues(const Environment& environment, std::vector<SavedCue>& cues, const LoadOptions& options,
                  LoadReport& report);

}  // namespace troupe::detail
