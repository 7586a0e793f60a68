#pragma once

// What stands around an element. A match is judged by these, so these are what a save must carry.

#include <cstdint>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "story/outline.hpp"

namespace troupe::align {

using story::Element;
using story::ElementId;
using story::none;
using story::Outline;

using Elements = boost::container::small_vector<const Element*, 8>;

/// `&Element::before` or `&Element::after`.
using Direction = ElementId Element::*;

/// The few statements that a player passes next in one direction, nearest first, up to another offer.
Elements flank(const Outline& outline, const Element& element, Direction direction);
/// The first statements of a choice or branch.
Elements body(const Outline& outline, const Element& element, std::size_t most);
/// The nearest of the choices that stand with a choice.
Elements peers(const Outline& outline, const Element& choice);

/// What is at stake in finding an element again.
enum class Need : std::uint8_t {
  Count,  ///< A save has many, so each takes little along.
  Place,  ///< A flow stands there.
};

/// The element, and those that it takes to find it in an edited story, with their ancestors; sorted. Their number does
/// not grow with the story.
std::vector<ElementId> surroundings(const Outline& outline, const Element& element, Need need);

}  // namespace troupe::align
