#pragma once

#include "align/alignment.hpp"

namespace troupe::align {

/// Where unmatched elements lie between the same two matches in both outlines, matches them in order.
void fill_gaps(Alignment& alignment);

}  // namespace troupe::align
