#pragma once

// Moving one world to the active version of its story.
//
// The move itself is one small commit: the world's version and its entries. Its flows are converted afterwards, each
// as it is loaded, so a crash at any point loses nothing.

#include "worlds/resident_world.hpp"

namespace troupe::server {

enum class Judgement : std::uint8_t {
  IfDue,   ///< Unless it is known to be held back, and its obstacle has not changed.
  Afresh,  ///< Whatever is known.
  Forced,  ///< It moves whatever that loses.
};

/// Moves a world if that loses nothing or is forced, and otherwise notes what holds it back. Its turns go on but for
/// the last moment. The task must not hold the world's `access`.
Task<> judge(WorldPtr world, Judgement how = Judgement::IfDue);

/// Loads each flow that another version wrote, so that one whose offer has changed gets its new turn.
Task<> convert_flows(WorldPtr world);

}  // namespace troupe::server
