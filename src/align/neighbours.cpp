#include "align/neighbours.hpp"

#include <algorithm>
#include <utility>

namespace troupe::align {
namespace {

using Kind = Element::Kind;

/// Calls `visit` with each element in one direction, as far as a flank reaches.
void walk(const Outline& outline, const Element& from, Direction direction, const auto& visit) {
  constexpr int most_steps = 9;
  constexpr int most_spoken = 2;
  const Element* at = outline.find(from.*direction);
  for (int steps = 0, spoken = 0; at != nullptr && steps < most_steps && spoken < most_spoken; ++steps) {
    // A loop leads back to everything in it alike.
    if (at->scope == from.scope && (direction == &Element::after) != (at->id > from.id)) return;
    visit(*at);
    spoken += at->has(Element::Spoken) ? 1 : 0;
    if (!at->is(Kind::Choice)) {
      at = outline.find(at->*direction);
      continue;
    }
    const Element* peer = direction == &Element::after ? outline.next_sibling(*at) : nullptr;
    at = peer != nullptr && are_peers(*at, *peer) ? peer : nullptr;
  }
}

class Gatherer {
public:
  explicit Gatherer(const Outline& outline) : outline_(outline) {}

  void add(const Element* element) {
    for (; element != nullptr && (ids_.empty() || ids_.back() != element->id); element = outline_.find(element->parent))
      ids_.push_back(element->id);
  }

  void add_range(ElementId first, ElementId end) {
    for (; first < end; ++first) add(outline_.find(first));
  }

  /// A thread that offered nothing may be edited to offer something, which shows in its scope's code.
  void add_threads(ElementId first, ElementId end) {
    for (; first < end; ++first) {
      const Element* one = outline_.find(first);
      if (one != nullptr && one->is(Kind::Thread)) add(outline_.find(one->target));
    }
  }

  void add_flanks(const Element& element) {
    for (const Direction direction : {&Element::before, &Element::after})
      walk(outline_, element, direction, [&](const Element& passed) { add(&passed); });
  }

  void add_body(const Element& element, std::size_t most) {
    const Elements first = body(outline_, element, most);
    if (first.empty()) return;
    add_range(element.id + 1, outline_.first_child(element)->id);
    for (const Element* child = first.back(); child != nullptr; child = outline_.find(child->previous)) add(child);
  }

  /// A few lines that only this scope has, by which to know it under another name.
  void add_witnesses(const Element& scope) {
    constexpr ElementId most_searched = 24;
    constexpr int most_witnesses = 2;
    int witnesses = 0;
    for (ElementId id = scope.id + 1; id < scope.end && id <= scope.id + most_searched; ++id) {
      const Element* inner = outline_.find(id);
      if (inner == nullptr || !inner->has(Element::UniqueInStory) || !inner->has(Element::Spoken)) continue;
      add(inner);
      if (++witnesses == most_witnesses) return;
    }
  }

  /// Twins are told apart by their order, which counts from the nearest elements that have none.
  void add_run(const Element& element) {
    constexpr ElementId longest = 200;
    const Element& scope = outline_[element.scope];
    const auto has_twin = [&](ElementId id) {
      const Element* one = outline_.find(id);
      return one != nullptr && (!one->has(Element::UniqueInScope) || one->sketch.empty());
    };
    ElementId first = element.id;
    ElementId last = element.id;
    while (first > scope.id && element.id - first < longest && has_twin(first)) --first;
    while (last + 1 < scope.end && last - element.id < longest && has_twin(last)) ++last;
    add_range(first, last + 1);
  }

  std::vector<ElementId> take() {
    std::ranges::sort(ids_);
    ids_.erase(std::ranges::unique(ids_).begin(), ids_.end());
    return std::move(ids_);
  }

private:
  const Outline& outline_;
  std::vector<ElementId> ids_;
};

}  // namespace

Elements flank(const Outline& outline, const Element& element, Direction direction) {
  Elements statements;
  bool is_way_in = false;
  walk(outline, element, direction, [&](const Element& passed) {
    const bool only_leads_on = std::exchange(is_way_in, direction == &Element::before && passed.is(Kind::Scope)) ||
                               passed.is(Kind::Scope) || passed.is(Kind::Gather) ||
                               (passed.is(Kind::Divert) && passed.target != none);
    if (!only_leads_on) statements.push_back(&passed);
  });
  return statements;
}

Elements body(const Outline& outline, const Element& element, std::size_t most) {
  Elements statements;
  const Element* child = outline.first_child(element);
  for (std::size_t seen = 0; child != nullptr && statements.size() < most && seen < 2 * most; ++seen) {
    if (!child->is(Kind::Gather)) statements.push_back(child);
    child = outline.next_sibling(*child);
  }
  return statements;
}

Elements peers(const Outline& outline, const Element& choice) {
  constexpr int most_each_way = 4;
  Elements found;
  for (const bool onward : {false, true}) {
    const Element* at = &choice;
    for (int count = 0; count < most_each_way; ++count) {
      at = onward ? outline.next_sibling(*at) : outline.find(at->previous);
      if (at == nullptr || !are_peers(choice, *at)) break;
      found.push_back(at);
    }
  }
  return found;
}

std::vector<ElementId> surroundings(const Outline& outline, const Element& element, Need need) {
  // A twin is known only by the gap that it is in, so both ends of that must be in sight.
  const ElementId window = element.has(Element::UniqueInScope) ? 8 : 24;
  Gatherer gathered(outline);
  gathered.add(&element);
  if (element.is(Kind::Scope)) {
    gathered.add_witnesses(element);
    return gathered.take();
  }
  gathered.add_flanks(element);
  gathered.add(outline.find(element.target));
  if (!element.has(Element::UniqueInScope) && element.name.empty()) gathered.add_run(element);
  if (element.is(Kind::Choice)) {
    gathered.add_body(element, 3);
    for (const Element* peer : peers(outline, element)) {
      gathered.add(peer);
      gathered.add_body(*peer, 1);
    }
  }
  if (need == Need::Place) {
    const Element& scope = outline[element.scope];
    const ElementId first = std::max(scope.id + window, element.id) - window;
    const ElementId end = std::min(scope.end, element.id + window);
    gathered.add_range(first, end);
    gathered.add_threads(first, end);
    // A new scope between the same two neighbours is likely to be this one, renamed.
    gathered.add(outline.find(scope.previous));
    gathered.add(outline.next_sibling(scope));
  }
  return gathered.take();
}

}  // namespace troupe::align
