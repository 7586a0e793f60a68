#pragma once

#include <vector>

#include "story/source_map.hpp"

namespace troupe::story {

/// Reads the statements of the source back out of the compiled form, so that a story from JSON has an outline too.
/// Fills in the map's origins, owners and digest. The elements are not yet linked in reading order, or told unique.
std::vector<Element> list_elements(const Program& program, SourceMap& map);

}  // namespace troupe::story
