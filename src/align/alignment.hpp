#pragma once

#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "align/neighbours.hpp"

namespace troupe::align {

/// Which element of an old outline is which of a new one. Each has at most one counterpart. Both outlines must
/// outlive it, and the old one may be an excerpt.
class Alignment {
public:
  Alignment(const Outline& old_outline, const Outline& new_outline)
      : old_outline(old_outline), new_outline(new_outline), to_new_(old_outline.elements().size()) {}

  // These give null for an element that has no counterpart, and for null.
  [[nodiscard]] const Element* now(const Element* old) const { return old != nullptr ? to_new_[place(*old)] : nullptr; }
  [[nodiscard]] const Element* was(const Element* now) const;

  /// The new scope that stands for an old element's scope.
  [[nodiscard]] const Element* home(const Element& old) const;
  /// Whether a new element is in the scope that stands for an old one's.
  [[nodiscard]] bool at_home(const Element& old, const Element& now) const;

  /// Does nothing if either has a counterpart already.
  void pair(const Element& old, const Element& now);
  [[nodiscard]] std::size_t pairs() const { return to_old_.size(); }

  const Outline& old_outline;
  const Outline& new_outline;

private:
  [[nodiscard]] std::size_t place(const Element& old) const {
    return static_cast<std::size_t>(&old - old_outline.elements().data());
  }

  std::vector<const Element*> to_new_;
  boost::unordered_flat_map<ElementId, const Element*> to_old_;
};

}  // namespace troupe::align
