#include "align/scopes.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <string>

namespace troupe::align {
namespace {

/// Those of a scope's elements that the outline has.
std::span<const Element> contents(const Outline& outline, const Element& scope) {
  const std::span rest(&scope + 1, outline.elements().data() + outline.elements().size());
  return {rest.begin(), std::ranges::lower_bound(rest, scope.end, {}, &Element::id)};
}

std::string_view last_name(const Element& named) {
  return std::string_view(named.name).substr(named.name.rfind('.') + 1);
}

class ScopeFinder {
public:
  ScopeFinder(const Alignment& so_far, const Index& index, const Element& old)
      : so_far_(so_far), index_(index), old_(old) {}

  [[nodiscard]] const Element* find() const {
    for (const auto way : {&ScopeFinder::unchanged, &ScopeFinder::by_contents, &ScopeFinder::by_neighbours}) {
      if (const Element* found = (this->*way)(); found != nullptr && so_far_.was(found) == nullptr) return found;
    }
    return nullptr;
  }

private:
  [[nodiscard]] const Element* unchanged() const {
    const std::span twins = index_.twins_of(old_);
    const bool sole = old_.has(Element::UniqueInStory) && twins.size() == 1 && !old_.sketch.empty();
    return sole ? index_.outline.find(twins.front().second) : nullptr;
  }

  [[nodiscard]] const Element* by_contents() const {
    const Element* first = nullptr;
    const Element* first_was = nullptr;
    std::map<ElementId, int> votes;
    for (const Element& inner : contents(so_far_.old_outline, old_)) {
      const Element* now = so_far_.now(&inner);
      if (now == nullptr) continue;
      ++votes[now->scope];
      if (first == nullptr) std::tie(first_was, first) = std::pair(&inner, now);
    }
    if (first == nullptr) return nullptr;
    // What heads its first lines now is what it became, unless they were moved under something that was there before.
    const ElementId depth = first_was->id - old_.id;
    for (ElementId back = 1; back <= depth + 2 && back <= first->id - first->scope; ++back) {
      const Element& heading = index_.outline[first->id - back];
      if (heading.is(Element::Kind::Gather) && !heading.name.empty() &&
          (back == depth || heading.name == last_name(old_)))
        return &heading;
      if (heading.is(Element::Kind::Scope) && (back == depth || resembles(heading))) return &heading;
    }
    const auto most = std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
    const Element& scope = index_.outline[most->first];
    return resembles(scope) ? &scope : nullptr;
  }

  [[nodiscard]] const Element* by_neighbours() const {
    const Outline& olds = so_far_.old_outline;
    const Element* earlier = so_far_.now(olds.find(old_.previous));
    const Element* later = so_far_.now(olds.next_sibling(old_));
    // Both must be known, or the one that takes its place could be its old neighbour.
    if ((old_.previous != none && earlier == nullptr) || (later == nullptr && olds.next_sibling(old_) != nullptr))
      return nullptr;
    const Element* between = earlier != nullptr ? index_.outline.next_sibling(*earlier) : nullptr;
    const bool enclosed =
        between != nullptr && between->is(Element::Kind::Scope) && index_.outline.next_sibling(*between) == later;
    return enclosed && between->sketch.likeness(old_.sketch) >= 0.7F ? between : nullptr;
  }

  [[nodiscard]] bool resembles(const Element& scope) const {
    const auto [less, more] = std::minmax({old_.end - old_.id, scope.end - scope.id});
    return 2 * more <= 3 * less + 4 && scope.sketch.likeness(old_.sketch) >= 0.4F;
  }

  const Alignment& so_far_;
  const Index& index_;
  const Element& old_;
};

/// The knot or stitch that a labelled gather has become: it is new, and starts with what followed the gather.
const Element* promoted(const Alignment& so_far, const Element& gather) {
  for (const Element* next : flank(so_far.old_outline, gather, &Element::after)) {
    const Element* now = so_far.now(next);
    if (now == nullptr || so_far.at_home(gather, *now)) continue;
    const Element& scope = so_far.new_outline[now->scope];
    if (last_name(scope) == gather.name || now->id - scope.id == next->id - gather.id) return &scope;
  }
  return nullptr;
}

}  // namespace

void follow_renamed_scopes(Alignment& alignment, const Index& index) {
  for (const Element& old : alignment.old_outline.elements()) {
    if (old.name.empty() || old.is(Element::Kind::Choice) || alignment.now(&old) != nullptr) continue;
    const Element* now =
        old.is(Element::Kind::Scope) ? ScopeFinder(alignment, index, old).find() : promoted(alignment, old);
    if (now != nullptr) alignment.pair(old, *now);
  }
}

void follow_inner_names(Alignment& alignment, const Index& index) {
  const Element* knot = nullptr;
  for (const Element& old : alignment.old_outline.elements()) {
    const bool is_scope = old.is(Element::Kind::Scope);
    if (is_scope && last_name(old) == old.name) knot = &old;
    if (old.name.empty() || &old == knot || alignment.now(&old) != nullptr) continue;
    const bool in_known_knot = knot != nullptr && old.name.starts_with(knot->name + '.');
    const Element* outer = !is_scope ? alignment.home(old) : in_known_knot ? alignment.now(knot) : nullptr;
    if (outer == nullptr) continue;
    const std::string prefix = outer->name.empty() ? "" : outer->name + '.';
    if (const Element* now = index.named(prefix + std::string(last_name(old)))) alignment.pair(old, *now);
  }
}

void pair_unchanged_scopes(Alignment& alignment) {
  const Outline& nows = alignment.new_outline;
  for (const Element& old : alignment.old_outline.elements()) {
    const Element* now = old.is(Element::Kind::Scope) ? alignment.now(&old) : nullptr;
    if (now == nullptr || now->twin_key() != old.twin_key() || now->end - now->id != old.end - old.id) continue;
    const std::span inner = contents(alignment.old_outline, old);
    const auto opposite = [&](const Element& one) { return &nows[now->id + (one.id - old.id)]; };
    // Twins may have changed places, which only their labels or ids would show.
    const bool in_order = std::ranges::all_of(inner, [&](const Element& one) {
      return one.kind == opposite(one)->kind &&
             (alignment.now(&one) == nullptr || alignment.now(&one) == opposite(one));
    });
    if (!in_order) continue;
    for (const Element& one : inner) alignment.pair(one, *opposite(one));
  }
}

}  // namespace troupe::align
