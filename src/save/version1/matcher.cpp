#include "save/version1/matcher.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "save/json_text.hpp"
#include "story/lookup.hpp"

namespace troupe::save::version1 {
namespace {

/// The renames of several names in one line multiply.
constexpr std::size_t most_spellings = 64;

/// Hashes content, with `hash_of(name)` for each name in it.
std::uint64_t hash_content(const Content& content, const auto& hash_of) {
  std::uint64_t hash = content.shape;
  for (const std::uint32_t name : content.names) hash = mix(hash, hash_of(name));
  return hash;
}

/// The hashes that content may have had, with each renamed name in it under any of its names.
/// `names` has the hashes of each name, the present one first.
std::vector<std::uint64_t> spellings(const Content& content, const std::vector<std::vector<std::uint64_t>>& names) {
  std::map<std::uint32_t, std::size_t> chosen;
  for (const std::uint32_t name : content.names) {
    if (names[name].size() > 1) chosen.emplace(name, 0);
  }
  std::vector<std::uint64_t> hashes;
  const auto add = [&] {
    hashes.push_back(hash_content(
        content, [&](std::uint32_t name) { return names[name][names[name].size() > 1 ? chosen[name] : 0]; }));
  };
  const auto step = [&] {
    return std::ranges::any_of(chosen, [&](auto& digit) {
      digit.second = (digit.second + 1) % names[digit.first].size();
      return digit.second != 0;
    });
  };
  do add();
  while (step() && hashes.size() < most_spellings);
  if (hashes.size() < most_spellings) return hashes;
  // With too many mixtures to try, the likeliest is that all were renamed at once.
  for (auto& digit : chosen) digit.second = 1;
  add();
  return hashes;
}

/// Whether a clue is worth anything, even if it is unique. An empty body tells nothing wherever it may be,
/// and neither does a call without the statement around it.
bool has_weight(const Survey& survey, const Place& mark, Fingerprint::Clue clue) {
  if (clue.around != Fingerprint::Around::Anywhere) return true;
  const bool text = survey.contents[mark.text].solid();
  const bool body = survey.contents[mark.body].solid();
  if (clue.says == Fingerprint::Says::Body) return body && (mark.address == none || mark.kind == PlaceKind::Line);
  return text || clue.says == Fingerprint::Says::Both;
}

}  // namespace

Matcher::Matcher(const Identities& identities, const Renames& renames)
    : identities_(identities), survey_(identities.program) {
  name_places();
  index_clues(renames.former);
}

/// Works out the ids and the digest that format 1 gives this very story.
void Matcher::name_places() {
  std::vector<std::uint64_t> names;
  for (const std::string& name : survey_.names) names.push_back(hash_bytes(name));
  std::vector<std::uint64_t> hashes;
  hashes.reserve(survey_.contents.size());
  for (const Content& content : survey_.contents)
    hashes.push_back(hash_content(content, [&](std::uint32_t name) { return names[name]; }));
  const std::vector<Place>& places = survey_.places;
  const auto print_of = [&](PlaceId id) { return fingerprint(id, hashes[places[id].text], hashes[places[id].body]); };

  ClueIndex clues;
  for (PlaceId id = 0; id < places.size(); ++id) {
    if (places[id].kind != PlaceKind::Named) clues.add(print_of(id), places[id].scope, id);
  }

  boost::unordered_flat_map<std::uint64_t, std::uint32_t> twins;
  std::uint64_t whole = 0;
  for (PlaceId id = 0; id < places.size(); ++id) {
    const Place& at = places[id];
    const std::string& scope = survey_.paths[at.scope];
    std::string name = at.kind == PlaceKind::Named ? survey_.paths[id] : "";
    std::string value = name;
    if (at.kind != PlaceKind::Named) {
      Fingerprint print = print_of(id);
      for (std::size_t bit = 0; bit < Fingerprint::clues.size(); ++bit) {
        const Fingerprint::Clue clue = Fingerprint::clues[bit];
        const bool needless = clue.around > Fingerprint::Around::ParentAndBefore && (print.telling & 1) != 0;
        if (!needless && has_weight(survey_, at, clue) && clues.find(print.key(clue, at.scope)) == id)
          print.telling |= 1U << bit;
      }
      name = fmt::format("{}/{}{:08x}{:08x}/", scope, static_cast<char>(at.kind), print.text, print.body);
      name += std::to_string(twins[hash_bytes(name)]++);
      value = print.to_string();
    }
    const DefinitionId saved_id = definition_id(IdTag::Address, identities_.module_of(scope), name);
    by_id_.emplace(saved_id, mark_of(id));
    const std::string entry = fmt::format(R"("{}":{})", to_string(saved_id), json_string(value));
    whole = mix(mix(whole, hash_bytes(entry)), mix(hashes[at.text], hashes[at.body]));
  }
  for (const std::string& name : identities_.program.globals) whole = mix(whole, hash_bytes(name));
  digest = fmt::format("{:016x}", whole);
}

void Matcher::index_clues(const FormerNames& former) {
  std::vector<std::vector<std::uint64_t>> names;
  for (const std::string& name : survey_.names) {
    names.emplace_back();
    for (const std::string& earlier : former.of(name)) names.back().push_back(hash_bytes(earlier));
  }
  std::vector<std::vector<std::uint64_t>> hashes;
  hashes.reserve(survey_.contents.size());
  for (const Content& content : survey_.contents) hashes.push_back(spellings(content, names));
  for (PlaceId id = 0; id < survey_.places.size(); ++id) {
    const Place& mark = survey_.places[id];
    if (mark.kind == PlaceKind::Named) continue;
    for (const std::uint64_t text : hashes[mark.text]) {
      for (const std::uint64_t body : hashes[mark.body]) clues_.add(fingerprint(id, text, body), mark.scope, id);
    }
  }
}

Fingerprint Matcher::fingerprint(PlaceId id, std::uint64_t text, std::uint64_t body) const {
  const Place& at = survey_.places[id];
  return {survey_.paths[at.scope],
          at.kind,
          0,
          static_cast<std::uint32_t>(mix(text, at.nth)),
          static_cast<std::uint32_t>(mix(body, at.nth)),
          at.around};
}

MarkId Matcher::mark_of(PlaceId id) const {
  const Address address = survey_.places[id].address;
  return address == none ? id : identities_.marks.instruction_at(address);
}

MarkId Matcher::find(DefinitionId id) const { return story::index_in(by_id_, id); }

/// The mark that the clues about one part of what it says agree on.
PlaceId Matcher::vote(const Fingerprint& saved, ContainerId scope, Fingerprint::Says says) const {
  PlaceId agreed = none;
  bool disputed = false;
  for (std::size_t bit = 0; bit < Fingerprint::clues.size(); ++bit) {
    const Fingerprint::Clue clue = Fingerprint::clues[bit];
    const PlaceId found =
        clue.says == says && (saved.telling >> bit & 1) != 0 ? clues_.find(saved.key(clue, scope)) : none;
    if (found == none) continue;
    if (clue.around == Fingerprint::Around::Anywhere) return found;
    disputed |= agreed != none && agreed != found;
    agreed = found;
  }
  return disputed ? none : agreed;
}

Matcher::Match Matcher::match(const Fingerprint& saved, ContainerId scope) const {
  const auto found = [&](PlaceId id, bool approximate) {
    return id == none ? Match{}
                      : Match{mark_of(id), approximate, survey_.places[id].around.before == saved.around.before};
  };
  if (scope == none) return {};
  if (const PlaceId whole = vote(saved, scope, Fingerprint::Says::Both); whole != none) return found(whole, false);
  const PlaceId by_text = vote(saved, scope, Fingerprint::Says::Text);
  // A flow between lines stands after the one that it said, whatever follows that now.
  if (by_text != none && saved.kind == PlaceKind::Line) return found(by_text, false);
  const PlaceId by_body = vote(saved, scope, Fingerprint::Says::Body);
  if (by_text != none && by_body != none && by_text != by_body) return {};
  return found(std::min(by_text, by_body), true);
}

}  // namespace troupe::save::version1
