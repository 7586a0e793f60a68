#include "save/effects.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "align/excerpt.hpp"

namespace troupe::save {
namespace {

using story::Element;
using story::ElementId;
using story::none;

constexpr std::size_t most_effects = 32;
constexpr std::size_t most_searched = 400;
constexpr std::size_t most_scopes = 8;

class EffectFinder {
public:
  explicit EffectFinder(const story::SourceMap& map) : map_(map), outline_(map.outline) {}

  /// Adds what comes before an element in its scope, and in the scopes that lead there; nearest first.
  void look_back(const Element& place, std::vector<ElementId>& found) {
    add_before(place, found);
    const auto ways_in = map_.entrances.find(place.scope);
    if (ways_in == map_.entrances.end()) return;
    std::set<ElementId> scopes;
    for (const ElementId way : ways_in->second) {
      if (scopes.size() == most_scopes) break;
      if (scopes.insert(outline_[way].scope).second) add_before(outline_[way], found);
    }
  }

  /// Adds what comes from `first` on in the scope of an element, and the scopes that that goes on to.
  void look_ahead(const Element& place, ElementId first, bool with_peers, std::vector<ElementId>& found) {
    std::vector<ElementId> scopes{place.scope};
    const auto visit = [&](const Element& element) {
      add(element, found);
      const ElementId next =
          element.is(Element::Kind::Divert) && element.target != none ? outline_[element.target].scope : none;
      if (next != none && scopes.size() <= most_scopes && std::ranges::count(scopes, next) == 0) scopes.push_back(next);
    };
    ElementId at = first;
    for (std::size_t searched = 0; at < outline_[place.scope].end && searched < most_searched; ++searched) {
      const bool rival = is_rival(outline_[at], place) && !(with_peers && are_peers(outline_[at], place));
      if (!rival) visit(outline_[at]);
      at = rival ? outline_[at].end : at + 1;
    }
    for (const ElementId scope : std::span(scopes).subspan(1)) {
      for (at = scope; at < outline_[scope].end && at - scope < most_searched; ++at) add(outline_[at], found);
    }
  }

private:
  void add(const Element& element, std::vector<ElementId>& found) const {
    if (map_.origins[element.id].effect != 0 && found.size() < most_effects) found.push_back(element.id);
  }

  /// Whether a choice or branch is one that a flow passed over on its way to a place.
  [[nodiscard]] bool is_rival(const Element& other, const Element& place) const {
    if (other.holds(place.id) || (!other.is(Element::Kind::Choice) && !other.is(Element::Kind::Branch))) return false;
    const Element* taken = &place;
    while (taken != nullptr && taken->parent != other.parent) taken = outline_.find(taken->parent);
    return taken != nullptr && (other.is(Element::Kind::Branch) || are_peers(other, *taken));
  }

  void add_before(const Element& place, std::vector<ElementId>& found) const {
    std::size_t searched = 0;
    for (const Element* level = &place; level->parent != none; level = &outline_[level->parent]) {
      for (const Element* at = outline_.find(level->previous); at != nullptr && ++searched < most_searched;
           at = outline_.find(at->previous)) {
        if (is_rival(*at, place)) continue;
        for (ElementId inner = at->id; inner < at->end && ++searched < most_searched; ++inner)
          add(outline_[inner], found);
      }
    }
  }

  const story::SourceMap& map_;
  const story::Outline& outline_;
};

}  // namespace

EffectsAround::EffectsAround(const story::SourceMap& map, const Element& place, Stance stance) {
  EffectFinder finder(map);
  finder.look_back(place, behind);
  const Element* first = &place;
  for (std::size_t count = 0; stance == Stance::Offering && count < most_searched && first->previous != none &&
                              are_peers(place, map.outline[first->previous]);
       ++count) {
    first = &map.outline[first->previous];
  }
  finder.look_ahead(place, stance == Stance::Inside ? place.id + 1 : first->id, stance != Stance::Inside, ahead);
}

std::string spell_effects(const story::SourceMap& map, const std::vector<ElementId>& side) {
  std::string text;
  for (const ElementId id : side) align::append_bits(text, map.origins[id].effect, Element::logic_bits);
  return text;
}

std::vector<std::string> moved_effects(const story::SourceMap& map, const EffectsAround& now,
                                       std::string_view was_behind, std::string_view was_ahead) {
  // How many more of each statement there are on a side.
  const auto growth = [&](const std::vector<ElementId>& side, std::string_view was) {
    std::map<std::uint32_t, int> more;
    for (const ElementId id : side) ++more[map.origins[id].effect];
    while (const auto effect = align::take_bits(was, Element::logic_bits)) --more[*effect];
    return more;
  };
  std::map<std::uint32_t, int> behind = growth(now.behind, was_behind);
  std::map<std::uint32_t, int> ahead = growth(now.ahead, was_ahead);
  std::vector<std::string> sentences;
  const auto report = [&](const std::vector<ElementId>& side, auto& gained, auto& lost, std::string_view outcome) {
    for (const ElementId id : side) {
      const std::uint32_t effect = map.origins[id].effect;
      if (gained[effect] <= 0 || lost[effect] >= 0) continue;
      gained[effect] = 0;
      sentences.push_back(fmt::format("{} was moved {}", map.describe(id), outcome));
    }
  };
  report(now.ahead, ahead, behind, "from above the saved place to below it, so it may run a second time");
  report(now.behind, behind, ahead, "from below the saved place to above it, so it will not run");
  return sentences;
}

}  // namespace troupe::save
