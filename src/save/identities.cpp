#include "save/identities.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "save/json_text.hpp"
#include "save/matcher.hpp"
#include "story/lookup.hpp"

namespace troupe::save {
namespace {

/// Whether a clue is worth anything, even if it is unique. An empty body tells nothing wherever it may be,
/// and neither does a call without the statement around it.
bool has_weight(const Survey& survey, const Mark& mark, Fingerprint::Clue clue) {
  if (clue.around != Fingerprint::Around::Anywhere) return true;
  const bool text = survey.contents[mark.text].solid();
  const bool body = survey.contents[mark.body].solid();
  if (clue.says == Fingerprint::Says::Body) return body && (mark.address == none || mark.kind == MarkKind::Line);
  return text || clue.says == Fingerprint::Says::Both;
}

}  // namespace

Identities::Identities(const story::Program& program)
    : program(program),
      survey(program),
      entries(survey.marks.size()),
      counted(program.counter_count, none),
      sites(program.layout.size(), none) {
  for (const auto* group : {&program.tree.directives.variables, &program.tree.directives.knots}) {
    for (const story::Annotation& annotation : *group) modules_.emplace(annotation.name, annotation.module);
  }
  name_marks();
  index_addresses();
  for (std::uint32_t global = 0; global < program.globals.size(); ++global) {
    const std::string& name = program.globals[global];
    variables.push_back({global, json_string(name) + ':',
                         json_string(to_string(definition_id(IdTag::Variable, module_of(name), name)))});
  }
  std::ranges::sort(variables, {}, [&](const Variable& variable) -> auto& { return program.globals[variable.global]; });
}

Identities::~Identities() = default;

void Identities::name_marks() {
  std::vector<std::uint64_t> names;
  for (const std::string& name : survey.names) names.push_back(hash_bytes(name));
  std::vector<std::uint64_t> hashes;
  hashes.reserve(survey.contents.size());
  for (const Content& content : survey.contents)
    hashes.push_back(hash_content(content, [&](std::uint32_t name) { return names[name]; }));
  const auto print_of = [&](MarkId id) { return fingerprint(id, hashes[mark(id).text], hashes[mark(id).body]); };

  ClueIndex clues;
  for (MarkId id = 0; id < entries.size(); ++id) {
    if (mark(id).kind != MarkKind::Named) clues.add(print_of(id), mark(id).scope, id);
  }

  boost::unordered_flat_map<std::uint64_t, std::uint32_t> twins;
  std::uint64_t whole = 0;
  for (MarkId id = 0; id < entries.size(); ++id) {
    const Mark& at = mark(id);
    const std::string& scope = survey.paths[at.scope];
    std::string name = at.kind == MarkKind::Named ? survey.paths[id] : "";
    std::string value = name;
    if (at.kind == MarkKind::Named) {
      by_path_.emplace(survey.paths[id], id);
    } else {
      Fingerprint print = print_of(id);
      for (std::size_t bit = 0; bit < Fingerprint::clues.size(); ++bit) {
        const Fingerprint::Clue clue = Fingerprint::clues[bit];
        const bool needless = clue.around > Fingerprint::Around::ParentAndBefore && (print.telling & 1) != 0;
        if (!needless && has_weight(survey, at, clue) && clues.find(print.key(clue, at.scope)) == id)
          print.telling |= 1U << bit;
      }
      name = fmt::format("{}/{}{:08x}{:08x}/", scope, static_cast<char>(at.kind), print.text, print.body);
      name += std::to_string(twins[hash_bytes(name)]++);
      value = print.to_string();
    }
    Entry& entry = entries[id];
    entry.id = definition_id(IdTag::Address, module_of(scope), name);
    entry.quoted_id = '"' + to_string(entry.id) + '"';
    entry.fingerprint = entry.quoted_id + ':' + json_string(value);
    by_id_.emplace(entry.id, id);
    whole = mix(mix(whole, hash_bytes(entry.fingerprint)), mix(hashes[at.text], hashes[at.body]));
  }
  for (const std::string& name : program.globals) whole = mix(whole, hash_bytes(name));
  digest = fmt::format("{:016x}", whole);
}

void Identities::index_addresses() {
  for (MarkId id = 0; id < entries.size(); ++id) {
    const Mark& at = mark(id);
    if (at.address != none) by_address_.emplace(at.address, id);
    // The way into a container is filed under one kind, and a choice or a name wins over a bare block.
    if (at.address == none && at.kind != MarkKind::Block)
      by_continuation_.emplace(std::pair(continuation(id), MarkKind::Named), id);
    if (at.kind == MarkKind::Block || at.kind == MarkKind::Thread || at.kind == MarkKind::SharedText)
      by_continuation_.emplace(std::pair(continuation(id), at.kind), id);
  }
  for (ContainerId id = 0; id < program.layout.size(); ++id) {
    for (const std::uint32_t counter : {program.containers[id].visits, program.containers[id].turns}) {
      if (counter == none) continue;
      counted[counter] = id;
      const std::string path = mark(id).kind == MarkKind::Named ? R"(,"path":)" + json_string(survey.paths[id]) : "";
      entries[id].count_prefix = R"({"id":)" + entries[id].quoted_id + path + R"(,"count":)";
    }
  }
  for (auto site = static_cast<std::uint32_t>(program.choices.size()); site-- > 0;)
    sites[program.choices[site].body] = site;
}

MarkId Identities::find(DefinitionId id) const { return story::index_in(by_id_, id); }
MarkId Identities::named(std::string_view path) const { return story::index_in(by_path_, path); }
MarkId Identities::instruction_at(Address address) const { return story::index_in(by_address_, address); }

MarkId Identities::continuing_at(Address address, MarkKind kind) const {
  return story::index_in(by_continuation_, std::pair(address, kind));
}

MarkId Identities::continuing_at(Address address) const {
  const MarkId previous = instruction_at(address - 1);
  if (previous != none && continuation(previous) == address) return previous;
  for (const MarkKind kind : {MarkKind::Thread, MarkKind::Named, MarkKind::Block}) {
    if (const MarkId found = continuing_at(address, kind); found != none) return found;
  }
  return none;
}

Address Identities::continuation(MarkId id) const {
  const Mark& at = mark(id);
  if (at.address == none) return program.address({id, none});
  return at.kind == MarkKind::Thread || at.kind == MarkKind::SharedText ? program.code[at.address].a : at.address + 1;
}

Fingerprint Identities::fingerprint(MarkId id, std::uint64_t text, std::uint64_t body) const {
  const Mark& at = mark(id);
  return {survey.paths[at.scope],
          at.kind,
          0,
          static_cast<std::uint32_t>(mix(text, at.nth)),
          static_cast<std::uint32_t>(mix(body, at.nth)),
          at.around};
}

std::string_view Identities::module_of(std::string_view name) const {
  const auto found = modules_.find(name);
  return found == modules_.end() ? std::string_view() : found->second;
}

const Matcher& Identities::matcher() const {
  std::call_once(matcher_made_, [&] { matcher_ = std::make_unique<Matcher>(*this, HostRenames{}); });
  return *matcher_;
}

}  // namespace troupe::save
