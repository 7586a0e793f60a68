#include "save/matcher.hpp"

#include <algorithm>

namespace troupe::save {
namespace {

/// Renames can form a loop, and those of several names in one line multiply.
constexpr std::size_t most_former_names = 256;
constexpr std::size_t most_spellings = 64;

void claim(auto& successors, const auto& former, const std::string& name) {
  std::string& owner = successors.try_emplace(former, name).first->second;
  if (owner != name) owner.clear();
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

}  // namespace

Matcher::Matcher(const Identities& identities, const HostRenames& renames) : identities_(identities) {
  const story::Program& program = identities.program;
  read_renames(renames);
  for (const std::string& name : program.globals) index_name(name, IdTag::Variable, identities.module_of(name));
  for (const story::ListDefinition& list : program.tree.lists) {
    for (const auto& item : list.items) index_name(list.name + '.' + item.first, IdTag::ListItem, {});
  }
  for (ContainerId id = 1; id < program.layout.size(); ++id) {
    const std::vector<std::string>& paths = identities.survey.paths;
    if (identities.mark(id).kind == MarkKind::Named)
      index_name(paths[id], IdTag::Address, identities.module_of(paths[identities.mark(id).scope]));
  }
  for (const auto& [from, to] : renames) {
    const bool leads_on =
        successors_.contains(from) && identities.named(from) == none && program.globals.find(from) == none;
    if (!leads_on) dead_ends_.push_back(std::string(from).append(" -> ").append(to));
  }
  index_marks();
}

void Matcher::read_renames(const HostRenames& renames) {
  const story::Directives& directives = identities_.program.tree.directives;
  for (const auto* group : {&directives.variables, &directives.knots}) {
    for (const story::Annotation& annotation : *group) {
      // On a stitch, a bare name is an earlier name in the same knot.
      const std::string knot = annotation.name.substr(0, annotation.name.find('.') + 1);
      for (const std::string& former : annotation.former)
        formerly_.emplace(annotation.name, former.find('.') == std::string::npos ? knot + former : former);
    }
  }
  for (const auto& [from, to] : renames) formerly_.emplace(to, from);
}

/// The name itself, and then each that it may have had: a stitch also moves when its knot is renamed.
std::vector<std::string> Matcher::former_names(const std::string& name) const {
  std::vector<std::string> names{name};
  for (std::size_t next = 0; next < names.size() && names.size() < most_former_names; ++next) {
    const std::string whole = names[next];
    for (std::size_t end = whole.size(); end != std::string::npos && end > 0; end = whole.rfind('.', end - 1)) {
      for (auto [edge, last] = formerly_.equal_range(std::string_view(whole).substr(0, end)); edge != last; ++edge) {
        std::string former = edge->second + whole.substr(end);
        if (std::ranges::find(names, former) == names.end()) names.push_back(std::move(former));
      }
    }
  }
  return names;
}

void Matcher::index_name(const std::string& name, IdTag tag, std::string_view module) {
  std::vector<std::string_view> modules{module};
  for (const story::Annotation& renamed : identities_.program.tree.directives.modules) {
    if (renamed.name == module) modules.insert(modules.end(), renamed.former.begin(), renamed.former.end());
  }
  for (const std::string& former : former_names(name)) {
    if (former != name) claim(successors_, former, name);
    for (const std::string_view in : modules) {
      if (former != name || in != module) claim(successors_by_id_, definition_id(tag, in, former), name);
    }
  }
}

void Matcher::index_marks() {
  const Survey& survey = identities_.survey;
  std::vector<std::vector<std::uint64_t>> names;
  for (const std::string& name : survey.names) {
    names.emplace_back();
    for (const std::string& former : former_names(name)) names.back().push_back(hash_bytes(former));
  }
  std::vector<std::vector<std::uint64_t>> hashes;
  hashes.reserve(survey.contents.size());
  for (const Content& content : survey.contents) hashes.push_back(spellings(content, names));
  for (MarkId id = 0; id < survey.marks.size(); ++id) {
    const Mark& mark = survey.marks[id];
    if (mark.kind == MarkKind::Named) continue;
    for (const std::uint64_t text : hashes[mark.text]) {
      for (const std::uint64_t body : hashes[mark.body])
        clues_.add(identities_.fingerprint(id, text, body), mark.scope, id);
    }
  }
}

std::optional<std::string_view> Matcher::successor(std::string_view name, std::optional<DefinitionId> id) const {
  if (const auto found = id ? successors_by_id_.find(*id) : successors_by_id_.end(); found != successors_by_id_.end())
    return found->second;
  const auto found = successors_.find(name);
  return found == successors_.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

MarkId Matcher::named(std::optional<std::string_view> path, std::optional<DefinitionId> id) const {
  MarkId found = id ? identities_.find(*id) : none;
  if (found != none && identities_.mark(found).kind == MarkKind::Named) return found;
  found = path ? identities_.named(*path) : none;
  if (found != none) return found;
  const auto renamed = successor(path.value_or(""), id);
  return renamed && !renamed->empty() ? identities_.named(*renamed) : none;
}

/// The mark that the clues about one part of what it says agree on.
MarkId Matcher::vote(const Fingerprint& saved, ContainerId scope, Fingerprint::Says says) const {
  MarkId agreed = none;
  bool disputed = false;
  for (std::size_t bit = 0; bit < Fingerprint::clues.size(); ++bit) {
    const Fingerprint::Clue clue = Fingerprint::clues[bit];
    const MarkId found =
        clue.says == says && (saved.telling >> bit & 1) != 0 ? clues_.find(saved.key(clue, scope)) : none;
    if (found == none) continue;
    if (clue.around == Fingerprint::Around::Anywhere) return found;
    disputed |= agreed != none && agreed != found;
    agreed = found;
  }
  return disputed ? none : agreed;
}

Matcher::Match Matcher::match(const Fingerprint& saved) const {
  const ContainerId scope = named(saved.scope);
  if (scope == none) return {};
  if (const MarkId whole = vote(saved, scope, Fingerprint::Says::Both); whole != none) return {whole};
  const MarkId by_text = vote(saved, scope, Fingerprint::Says::Text);
  // A flow between lines stands after the one that it said, whatever follows that now.
  if (by_text != none && saved.kind == MarkKind::Line) return {by_text};
  const MarkId by_body = vote(saved, scope, Fingerprint::Says::Body);
  if (by_text != none && by_body != none && by_text != by_body) return {};
  return {std::min(by_text, by_body), true};
}

}  // namespace troupe::save
