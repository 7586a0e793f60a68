#include "save/renames.hpp"

#include <algorithm>

#include "save/identities.hpp"

namespace troupe::save {
namespace {

/// Renames can form a loop.
constexpr std::size_t most_former_names = 256;

void claim(auto& successors, const auto& former, const std::string& name) {
  std::string& owner = successors.try_emplace(former, name).first->second;
  if (owner != name) owner.clear();
}

}  // namespace

FormerNames::FormerNames(const story::Directives& directives) {
  for (const auto* group : {&directives.variables, &directives.knots}) {
    for (const story::Annotation& annotation : *group) {
      // On a stitch, a bare name is an earlier name in the same knot.
      const std::string knot = annotation.name.substr(0, annotation.name.find('.') + 1);
      for (const std::string& former : annotation.former)
        add(annotation.name, former.find('.') == std::string::npos ? knot + former : former);
    }
  }
}

std::vector<std::string> FormerNames::of(const std::string& name) const {
  std::vector<std::string> names{name};
  for (std::size_t next = 0; !empty() && next < names.size() && names.size() < most_former_names; ++next) {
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

boost::json::object FormerNames::to_json() const {
  boost::json::object all;
  for (const auto& [name, former] : formerly_)
    all.emplace(name, boost::json::array_kind).first->value().get_array().emplace_back(former);
  return all;
}

Renames::Renames(const Identities& identities, const HostRenames& renames)
    : former(identities.program.tree.directives) {
  const story::Program& program = identities.program;
  const story::Directives& directives = program.tree.directives;
  for (const auto& [from, to] : renames) former.add(to, from);
  if (former.empty() && directives.modules.empty()) return;
  for (const std::string& name : program.globals)
    index_name(directives, name, IdTag::Variable, identities.module_of(name));
  for (const story::ListDefinition& list : program.tree.lists) {
    for (const auto& item : list.items) index_name(directives, list.name + '.' + item.first, IdTag::ListItem, {});
  }
  const story::Outline& outline = identities.map.outline;
  for (const Element& element : outline.elements()) {
    if (!element.name.empty())
      index_name(directives, outline.path(element), IdTag::Address, identities.module_of(outline[element.scope].name));
  }
  for (const auto& [from, to] : renames) {
    const bool leads_on =
        successors_.contains(from) && identities.named(from) == none && program.globals.find(from) == none;
    if (!leads_on) dead_ends.push_back(std::string(from).append(" -> ").append(to));
  }
}

void Renames::index_name(const story::Directives& directives, const std::string& name, IdTag tag,
                         std::string_view module) {
  std::vector<std::string_view> modules{module};
  for (const story::Annotation& renamed : directives.modules) {
    if (renamed.name == module) modules.insert(modules.end(), renamed.former.begin(), renamed.former.end());
  }
  for (const std::string& earlier : former.of(name)) {
    if (earlier != name) claim(successors_, earlier, name);
    for (const std::string_view in : modules) {
      if (earlier != name || in != module) claim(successors_by_id_, definition_id(tag, in, earlier), name);
    }
  }
}

std::optional<std::string_view> Renames::successor(std::string_view name, std::optional<DefinitionId> id) const {
  if (const auto found = id ? successors_by_id_.find(*id) : successors_by_id_.end(); found != successors_by_id_.end())
    return found->second;
  const auto found = successors_.find(name);
  return found == successors_.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

}  // namespace troupe::save
