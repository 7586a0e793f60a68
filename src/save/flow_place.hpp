#pragma once

#include <functional>
#include <optional>

#include "save/reader.hpp"
#include "vm/rehearsal.hpp"

namespace troupe::save {

/// What reading one flow's place works with.
struct PlaceLoad {
  ContainerId recovery;  ///< Where a flow that cannot resume is left, or `none`.
  Findings& findings;
  Carrier& carrier;
  std::function<vm::Rehearsal&()> rehearsal;
};

/// Gives a flow, whose id and turn are set, its status, its last turn and its place; or strands it. A place that an
/// earlier load could not use is tried first, and one that this load cannot use is carried.
FlowReport read_flow_place(const SavedPart& saved, LoadedFlow& flow, const PlaceLoad& load);

/// A `SaveState`'s `suspended`, unless that is left out or null.
std::optional<Field> suspended_of(const Field& state);

}  // namespace troupe::save
