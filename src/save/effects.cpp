#include "save/effects.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "align/excerpt.hpp"

namespace troupe::save {
namespace {

using story::Element;
using story::ElementId;
using story::none;

constexpr std::size_t most_effects = 24;
constexpr std::size_t most_searched = 400;
constexpr std::size_t most_scopes = 16;

/// Searches outwards from a place, both ways at once. A scope that lies both ways belongs to the nearer side, or to
/// both.
class EffectFinder {
public:
  EffectFinder(const story::SourceMap& map, EffectsAround& found) : map_(map), outline_(map.outline), found_(found) {}

  /// What is ahead in its own scope starts at `first`.
  void search(const Element& place, ElementId first, bool with_peers) {
    add_before(place, found_.behind);
    std::vector<ElementId> earlier{place.scope};
    std::vector<ElementId> later;
    look_ahead(place, first, with_peers, later);
    for (std::set<ElementId> passed{place.scope};
         passed.size() < most_scopes && (!earlier.empty() || !later.empty());) {
      std::set<ElementId> back;
      std::set<ElementId> on;
      for (const ElementId scope : earlier) step_back(scope, passed, back);
      for (const ElementId scope : std::exchange(later, {})) {
        if (!passed.contains(scope) && on.size() < most_scopes && on.insert(scope).second)
          look_ahead(outline_[scope], scope, false, later);
      }
      passed.insert(back.begin(), back.end());
      passed.insert(on.begin(), on.end());
      earlier.assign(back.begin(), back.end());
    }
  }

private:
  void step_back(ElementId scope, const std::set<ElementId>& passed, std::set<ElementId>& reached) {
    const auto ways_in = map_.entrances.find(scope);
    if (ways_in == map_.entrances.end()) return;
    for (const ElementId way : std::span(ways_in->second).first(std::min(ways_in->second.size(), most_scopes))) {
      if (!passed.contains(outline_[way].scope) && reached.insert(outline_[way].scope).second)
        add_before(outline_[way], found_.behind);
    }
  }

  /// Adds what comes from `first` on in the scope of a place, and lists the scopes that that goes on to.
  void look_ahead(const Element& place, ElementId first, bool with_peers, std::vector<ElementId>& next) {
    const auto note_way_on = [&](const Element& element) {
      if (element.target != none && !element.is(Element::Kind::Logic)) next.push_back(outline_[element.target].scope);
    };
    // What a thread above the place has offered is still to come.
    for (ElementId at = std::min(first, outline_[place.scope].end - 1);
         at > place.scope && first - at < most_searched && !outline_[at].is(Element::Kind::Gather); --at) {
      if (outline_[at].is(Element::Kind::Thread)) note_way_on(outline_[at]);
    }
    ElementId at = first;
    for (std::size_t searched = 0; at < outline_[place.scope].end && searched < most_searched; ++searched) {
      const bool rival = is_rival(outline_[at], place) && !(with_peers && are_peers(outline_[at], place));
      if (!rival) {
        add(outline_[at], found_.ahead);
        note_way_on(outline_[at]);
      }
      at = rival ? outline_[at].end : at + 1;
    }
  }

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
        for (ElementId inner = at->id; inner < at->end && ++searched < most_searched;) {
          // The choices in a block are offered along with those after it, so their bodies have not run.
          const bool on_offer =
              inner != at->id && !at->is(Element::Kind::Choice) && outline_[inner].is(Element::Kind::Choice);
          if (!on_offer) add(outline_[inner], found);
          inner = on_offer ? outline_[inner].end : inner + 1;
        }
      }
    }
  }

  const story::SourceMap& map_;
  const story::Outline& outline_;
  EffectsAround& found_;
};

}  // namespace

EffectsAround::EffectsAround(const story::SourceMap& map, const Element& place, Stance stance) {
  const Element* first = &place;
  for (std::size_t count = 0; stance == Stance::Offering && count < most_searched && first->previous != none &&
                              are_peers(place, map.outline[first->previous]);
       ++count) {
    first = &map.outline[first->previous];
  }
  EffectFinder(map, *this).search(place, stance == Stance::Inside ? place.id + 1 : first->id, stance != Stance::Inside);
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
