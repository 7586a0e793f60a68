#include "save/places.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <troupe/save.hpp>

#include "align/align.hpp"
#include "save/counterparts.hpp"
#include "save/version1/matcher.hpp"

namespace troupe::save {
namespace {

bool is_of_story(const Field& save, const Identities& identities, bool version1) {
  const auto digest = save.find("story");
  return digest && digest->text() == (version1 ? identities.version1_matcher().digest : identities.digest);
}

}  // namespace

Places::Places(const Identities& identities, const Field& save, const HostRenames& renames)
    : identities_(identities),
      save_(save),
      host_renames_(renames),
      version1_(save["version"].number<int>(1, save_format_version) == 1),
      edited_(!is_of_story(save, identities, version1_)) {
  if (edited_ && version1_ && save.find("fingerprints")) match_fingerprints();
}

Places::~Places() = default;

const Renames& Places::renames() {
  if (host_renames_.empty()) return identities_.renames();
  if (!own_renames_) own_renames_ = std::make_unique<Renames>(identities_, host_renames_);
  return *own_renames_;
}

std::optional<std::string> Places::rename(std::string_view name, std::optional<DefinitionId> id,
                                          const std::function<bool(const std::string&)>& exists) {
  if (const auto later = renames().successor(name, id)) return std::string(*later);
  if (!saved_former_) {
    saved_former_.emplace();
    save_.each_member_in("formerly", [&](std::string_view now, const Field& names) {
      names.each([&](const Field& former) { saved_former_->add(now, former.text()); });
    });
  }
  const std::vector<std::string> earlier = saved_former_->of(std::string(name));
  const auto found = std::ranges::find_if(earlier, exists);
  return found == earlier.end() ? std::nullopt : std::optional(*found);
}

const story::Outline& Places::outline() {
  if (!outline_) outline_ = read_outline(save_);
  return *outline_;
}

const align::Alignment& Places::alignment() {
  const auto renamed = [&](const std::string& path) {
    const MarkId now = by_name_alone(path, {});
    return now != none ? identities_.path(now) : "";
  };
  if (!alignment_) alignment_.emplace(align::align(outline(), identities_.index(), renamed));
  return *alignment_;
}

const Element* Places::old_named(const std::string& path) {
  if (old_names_.empty()) {
    for (const Element& element : outline().elements()) {
      if (!element.name.empty()) old_names_.emplace(outline().path(element), &element);
    }
  }
  const auto found = old_names_.find(path);
  return found == old_names_.end() ? nullptr : found->second;
}

MarkId Places::by_name_alone(std::string_view path, std::optional<DefinitionId> id) {
  MarkId found = id && !is_numbered(*id) ? identities_.find(*id) : none;
  if (found == none && (!path.empty() || !id)) found = identities_.named(std::string(path));
  if (found != none) return found;
  const auto now = rename(path, id, [&](const std::string& name) { return identities_.named(name) != none; });
  return now && !now->empty() ? identities_.named(*now) : none;
}

Places::Match Places::named(std::string_view path, std::optional<DefinitionId> id) {
  if (const MarkId found = by_name_alone(path, id); found != none) return {found};
  const Element* now = alignment().now(old_named(std::string(path)));
  return now != nullptr ? Match{identities_.map.origins[now->id].container, true} : Match{};
}

void Places::match_fingerprints() {
  const auto own = host_renames_.empty() ? nullptr : std::make_unique<version1::Matcher>(identities_, renames());
  const version1::Matcher& matcher = own ? *own : identities_.version1_matcher();
  // One container cannot stand for two that were saved: it goes to an exact match, or else to neither.
  boost::unordered_flat_map<MarkId, std::array<std::uint32_t, 2>> claims;
  save_.each_member_in("fingerprints", [&](std::string_view name, const Field& saved) {
    const auto id = parse_id(name);
    saved.require(id.has_value(), "is not under an id");
    if (is_name(saved.text())) return;
    const auto print = version1::Fingerprint::parse(saved.text());
    saved.require(print.has_value(), "is no fingerprint");
    const version1::Matcher::Match found = matcher.match(*print, by_name_alone(print->scope, {}));
    matches_[*id] = {found.mark, found.approximate, nullptr, found.same_lead};
    if (found.mark < identities_.program.layout.size()) ++claims[found.mark][found.approximate ? 1 : 0];
  });
  for (auto& [id, found] : matches_) {
    const auto claim = claims.find(found.mark);
    if (claim != claims.end() && claim->second[0] + (found.approximate ? claim->second[1] : 0) > 1) found = {};
  }
}

std::optional<std::string_view> Places::entry(std::string_view id) const {
  const auto table = save_.find(places_table(save_));
  const auto saved = table ? table->find(id) : std::nullopt;
  return saved ? std::optional(saved->text()) : std::nullopt;
}

std::optional<Reference> Places::reference(const Field& id) const {
  const auto saved = version1_ ? std::nullopt : entry(id.text());
  if (!saved || is_name(*saved)) return std::nullopt;
  const auto parsed = Reference::parse(*saved);
  id.require(parsed.has_value(), "has a damaged entry in 'places'");
  return parsed;
}

Places::Match Places::find(const Field& id, std::optional<std::string_view> path) {
  const std::optional<DefinitionId> saved = parse_id(id.text());
  if (!saved) {
    id.require(!id.text().empty() && !id.text().starts_with('$'),
               "must be a name, or an id such as $01_3a1e91fc923848");
    return named(id.text(), {});
  }
  if (!edited_) {
    const MarkId mark = version1_ ? identities_.version1_matcher().find(*saved) : identities_.find(*saved);
    if (mark != none) return {mark};
    id.require(path || !is_numbered(*saved), "names nothing in the story that wrote it");
  }
  if (const auto known = matches_.find(*saved); known != matches_.end()) return known->second;
  Match found;
  if (const std::optional<Reference> place = reference(id)) {
    const Element* old = outline().find(place->element);
    id.require(old != nullptr, "is not in the save's outline");
    found = counterpart_of(identities_, alignment(), *old, place->part);
    found.old_parameters = place->parameters;
  }
  if (found.mark == none && (path || !is_numbered(*saved)))
    found = named(path.value_or(entry(id.text()).value_or("")), saved);
  return matches_[*saved] = found;
}

Places::Match Places::require(const Field& id) {
  const Match found = find(id);
  if (found.mark != none) return found;
  const std::string_view saved = entry(id.text()).value_or(id.text());
  std::string knot(saved);
  if (const auto place = reference(id)) knot = outline()[outline()[place->element].scope].name;
  if (const auto print = version1_ ? version1::Fingerprint::parse(saved) : std::nullopt) knot = print->scope;
  throw Lost{fmt::format("it needs {}, which was removed or rewritten", describe(id)), std::move(knot)};
}

std::string Places::describe(const Field& id) const {
  if (const auto place = reference(id)) return std::string(place->description);
  const std::string_view saved = entry(id.text()).value_or(id.text());
  if (const auto print = version1_ ? version1::Fingerprint::parse(saved) : std::nullopt)
    return version1::describe(print->kind, print->scope);
  return saved.starts_with('$') ? "a place that the save does not name" : fmt::format("'{}'", saved);
}

bool Places::is_unread(const Field& id) const {
  const auto place = reference(id);
  return place && place->unread;
}

std::vector<std::string> Places::moved_effects(const Field& id, MarkId now) const {
  const auto place = edited_ ? reference(id) : std::nullopt;
  if (!place || (place->behind.empty() && place->ahead.empty())) return {};
  return save::moved_effects(identities_.map, identities_.effects_around(now), place->behind, place->ahead);
}

std::shared_ptr<const Tables> Places::keep(std::string_view id, std::optional<std::string_view> path,
                                           align::Need need) {
  if (!kept_) kept_ = std::make_shared<Tables>(save_);
  if (!kept_ids_.emplace(id, need).second) return kept_;
  const auto saved = entry(id);
  if (saved) kept_->add(id, *saved);
  const auto place = saved && !version1_ ? Reference::parse(*saved) : std::nullopt;
  const Element* old =
      place ? outline().find(place->element) : old_named(std::string(path.value_or(saved.value_or(""))));
  if (old == nullptr) return kept_;
  for (const ElementId one : align::surroundings(outline(), *old, need)) kept_->add(outline()[one]);
  return kept_;
}

}  // namespace troupe::save
