#pragma once

#include "align/alignment.hpp"
#include "align/index.hpp"

namespace troupe::align {

/// Matches the knots and stitches that were renamed, or turned into gathers or made from them, by what they hold.
void follow_renamed_scopes(Alignment& alignment, const Index& index);

/// Matches labels and stitches by their own names, inside knots that are matched.
void follow_inner_names(Alignment& alignment, const Index& index);

/// Matches, element for element, the scopes whose words have not changed.
void pair_unchanged_scopes(Alignment& alignment);

}  // namespace troupe::align
