#pragma once

// A statement that an edit moves from above a saved place to below it runs twice for that player, and one that is moved
// the other way never runs. To notice, a save notes which statements with effects lie on each side of its place.

#include <string>
#include <string_view>
#include <vector>

#include "story/source_map.hpp"

namespace troupe::save {

/// The nearest statements with effects on each side of a place.
struct EffectsAround {
  /// A flow that is `entering` the element has yet to run it. One that is `offering` it may take any of its peers.
  enum class Stance : std::uint8_t { Inside, Entering, Offering };

  EffectsAround(const story::SourceMap& map, const story::Element& place, Stance stance);

  std::vector<story::ElementId> behind;
  std::vector<story::ElementId> ahead;
};

/// One side, as a save spells it.
std::string spell_effects(const story::SourceMap& map, const std::vector<story::ElementId>& side);

/// A sentence for each statement that has changed sides, given how the save spelt them.
std::vector<std::string> moved_effects(const story::SourceMap& map, const EffectsAround& now,
                                       std::string_view was_behind, std::string_view was_ahead);

}  // namespace troupe::save
