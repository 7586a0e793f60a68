#pragma once

// Finds which place in an edited story is which in an earlier one, as a tree diff does for programs. It anchors on what
// writers name, then on words that are unique in both, then fills the gaps between anchors in order, and then looks for
// what moved.

#include <functional>
#include <string>

#include "align/alignment.hpp"
#include "align/index.hpp"

namespace troupe::align {

/// What a knot, stitch or label that the new story lacks is said to be called now, as by `#@was`; or nothing.
using Renamer = std::function<std::string(const std::string& path)>;

/// The time is in proportion to the old outline, which may be an excerpt.
Alignment align(const Outline& old_outline, const Index& index, const Renamer& renamed = {});

}  // namespace troupe::align
