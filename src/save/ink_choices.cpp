#include "save/ink_choices.hpp"

#include <algorithm>
#include <charconv>

namespace troupe::save {
namespace {

/// A path, cut around the number of a choice's body.
struct NumberedPath {
  /// The first such number at or after `from`.
  static std::optional<NumberedPath> parse(std::string_view path, std::size_t from = 0) {
    const std::string mark = '.' + std::string(story::made_names::choice_prefix);
    const std::size_t at = path.find(mark, from);
    if (at == std::string_view::npos) return std::nullopt;
    NumberedPath cut{path.substr(0, at + mark.size())};
    const char* end = std::from_chars(path.data() + cut.list.size(), path.data() + path.size(), cut.number).ptr;
    cut.rest = path.substr(static_cast<std::size_t>(end - path.data()));
    return cut;
  }

  static std::optional<NumberedPath> parse_last(std::string_view path) {
    const std::size_t dot = path.rfind('.');
    return dot == std::string_view::npos ? std::nullopt : parse(path, dot);
  }

  std::string_view list;
  std::uint32_t number = 0;
  std::string_view rest;
};

std::string without_spaces(std::string_view text) {
  std::string kept(text);
  std::erase_if(kept, [](char sign) { return sign == ' ' || sign == '\t' || sign == '\n'; });
  return kept;
}

}  // namespace

ContainerId InkChoices::by_number(std::string_view path) const {
  const auto spot = identities_.program.layout.find(path);
  return spot ? identities_.program.layout.container_at(*spot) : none;
}

std::optional<std::size_t> InkChoices::fit(ContainerId body, std::string_view text) const {
  if (identities_.marks.site_of(body) == none) return std::nullopt;
  if (identities_.marks[body].part.kind != MarkKind::Whole) return 0;
  const std::string offered = without_spaces(text);
  const story::SourceMap::Origin& origin = identities_.map.origins[identities_.marks[body].element];
  std::size_t at = 0;
  std::size_t spelt = 0;
  for (std::size_t index = 0; index < origin.fixed_text.size(); ++index) {
    const std::string piece = without_spaces(origin.fixed_text[index]);
    const bool last = index + 1 == origin.fixed_text.size();
    const std::size_t found = last ? offered.rfind(piece) : offered.find(piece, at);
    if (found == std::string::npos || found < at || (index == 0 && found != 0)) return std::nullopt;
    at = found + piece.size();
    spelt += piece.size();
  }
  return at == offered.size() ? std::optional(spelt) : std::nullopt;
}

/// The choice of the same knot or stitch that fits best; of equal ones, the first in the same list past `after`.
ContainerId InkChoices::by_text(const InkChoice& choice, ContainerId after) const {
  const story::Layout& layout = identities_.program.layout;
  std::string_view path = choice.path.substr(0, choice.path.rfind('.'));
  const ContainerId list = by_number(path);
  while (by_number(path) == none) path = path.substr(0, path.find('.') == std::string_view::npos ? 0 : path.rfind('.'));
  const story::Outline& outline = identities_.map.outline;
  const Element& scope = outline[identities_.element(by_number(path)).scope];

  story::Wording wording;
  wording.add_text(choice.text);
  ContainerId best = none;
  std::tuple<bool, bool, float, bool> best_rank;
  std::size_t equals = 0;
  for (const Element& one : outline.elements().subspan(scope.id, scope.end - scope.id)) {
    const ContainerId body = one.is(Element::Kind::Choice) ? identities_.map.origins[one.id].container : none;
    if (body == none) continue;
    const bool in_list = layout[body].parent == list;
    const std::optional<std::size_t> spelt = fit(body, choice.text);
    const bool fits = spelt && (*spelt > 0 || choice.text.empty());
    const float likeness = one.sketch.likeness(wording.sketch);
    // Outside its own list, a stock phrase is more likely to be another choice's.
    if (in_list ? !fits && likeness < 0.9F
                : !fits || !one.has(Element::UniqueInScope) || (list != none && one.sketch.weight() < 12))
      continue;
    const std::tuple rank(in_list, fits, fits ? static_cast<float>(*spelt) : likeness, after == none || body > after);
    equals = best != none && rank == best_rank ? equals + 1 : best == none || rank > best_rank ? 1 : equals;
    if (best == none || rank > best_rank) std::tie(best, best_rank) = std::pair(body, rank);
  }
  return equals == 1 ? best : none;
}

std::vector<ContainerId> InkChoices::find(std::span<const InkChoice> offer) {
  std::vector<ContainerId> bodies;
  for (const InkChoice& choice : offer) bodies.push_back(by_number(choice.path));
  const auto in_place = [&](const InkChoice& choice) {
    const ContainerId body = bodies[static_cast<std::size_t>(&choice - offer.data())];
    return body != none && fit(body, choice.text);
  };
  if (std::ranges::all_of(offer, in_place)) return bodies;

  edited_ = true;
  const story::Layout& layout = identities_.program.layout;
  std::map<std::string_view, ContainerId> latest;
  for (const InkChoice& choice : offer) {
    const std::optional<NumberedPath> cut = NumberedPath::parse_last(choice.path);
    ContainerId& previous = latest.try_emplace(cut ? cut->list : "", none).first->second;
    ContainerId& body = bodies[static_cast<std::size_t>(&choice - offer.data())];
    const ContainerId numbered = std::exchange(body, by_text(choice, previous));
    // Text that is all worked out in play says nothing, so it counts only where the numbers around it have held.
    const bool list_moved = cut && moved_.contains(cut->list);
    const bool others_stay = std::ranges::all_of(offer, [&](const InkChoice& other) {
      const ContainerId there = by_number(other.path);
      return !cut || !other.path.starts_with(cut->list) || (there != none && fit(there, other.text));
    });
    if (numbered != none && others_stay && !list_moved) body = numbered;
    if (body != none) previous = body;
    if (cut && (body != numbered || body == none || list_moved || !others_stay))
      moved_[std::string(cut->list)][cut->number] =
          body != none && layout[body].role == story::Role::ChoiceBody ? body : none;
  }
  return bodies;
}

ContainerId InkChoices::container(std::string_view path) const {
  const story::Layout& layout = identities_.program.layout;
  for (auto cut = NumberedPath::parse(path); cut; cut = NumberedPath::parse(path, cut->list.size())) {
    const auto list = moved_.find(cut->list);
    if (list == moved_.end()) continue;
    // A choice that is not on offer has moved as its neighbours have, if they have moved alike.
    const auto shift = [&](const auto& known) -> std::optional<std::int64_t> {
      const auto now = known.second != none ? NumberedPath::parse_last(layout.path(known.second)) : std::nullopt;
      return now ? std::optional(std::int64_t{now->number} - known.first) : std::nullopt;
    };
    const auto next = list->second.lower_bound(cut->number);
    const bool on_offer = next != list->second.end() && next->first == cut->number;
    const std::optional<std::int64_t> before = on_offer                       ? shift(*next)
                                               : next == list->second.begin() ? 0
                                                                              : shift(*std::prev(next));
    const std::optional<std::int64_t> after = next == list->second.end() ? before : shift(*next);
    const auto anchor = next != list->second.end() ? next : std::prev(next);
    if (!before || before != after || anchor->second == none) return none;
    const std::string moved = layout.path(layout[anchor->second].parent);
    return by_number(moved + '.' + story::made_names::choice_body(static_cast<std::size_t>(cut->number + *before)) +
                     std::string(cut->rest));
  }
  return by_number(path);
}

}  // namespace troupe::save
