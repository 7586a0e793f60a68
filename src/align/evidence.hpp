#pragma once

#include <cstdint>

#include "align/alignment.hpp"

namespace troupe::align {

/// How a candidate was found.
enum class Lead : std::uint8_t {
  /// Between the same two matched elements. Nothing else of the old story stood there, so whatever looks alike counts.
  InGap,
  /// By its words, or near a neighbour's counterpart. It could be a copy that the old story had too.
  Elsewhere,
};

/// How much speaks for two elements being one, given the matches so far; or 0 if not enough does. A match needs
/// likeness and also support from its surroundings: "Yes" under another question is another choice.
float weigh(const Alignment& so_far, const Element& old, const Element& now, Lead lead);

/// Whether a matched element still stands among what it stood among.
bool kept_its_company(const Alignment& alignment, const Element& old);

}  // namespace troupe::align
