#include "compiler/unknown_names.hpp"

#include <array>

#include "compiler/scanner.hpp"
#include "compiler/suggestion.hpp"

namespace troupe::compiler {
namespace {

/// Each search reads every name in the story, so only the first errors get one.
constexpr std::size_t most_searches = 25;

void consider_all(const auto& table, Suggestion& suggestion, std::string_view prefix = {}) {
  for (const auto& entry : table) suggestion.consider(entry.first, prefix);
}

/// The places in a flow and in all the flows inside it. Those out of sight of `from` get their path.
void consider_places(const FlowNames& scope, const std::string& path, const FlowNames& from, const Names& names,
                     Suggestion& suggestion) {
  const bool in_sight = &scope == &from || &scope == from.parent || scope.parent == nullptr;
  consider_all(scope.labels, suggestion, in_sight ? "" : path);
  for (const auto& [name, child] : scope.children) {
    if (child->function) continue;
    suggestion.consider(name, in_sight ? "" : path);
    consider_places(names.of(*child), fmt::format("{}{}.", path, name), from, names, suggestion);
  }
}

/// For `a.b`: what `a` holds.
void consider_members(Path owner, const FlowNames& from, const Names& names, Suggestion& suggestion) {
  const std::string prefix = dotted(owner) + '.';
  if (const Declaration* list = lookup(names.lists, dotted(owner))) {
    for (const ListItem& item : list->items) suggestion.consider(item.name.text, prefix);
  } else if (const Flow* flow = as_flow(names.find_place(owner, from))) {
    const FlowNames& scope = names.of(*flow);
    consider_all(scope.children, suggestion, prefix);
    consider_all(scope.labels, suggestion, prefix);
    consider_all(scope.stitch_labels, suggestion, prefix);
  }
}

void consider_names(Wanted wanted, const FlowNames& from, const Names& names, Suggestion& suggestion) {
  if (wanted == Wanted::Place || wanted == Wanted::Value) consider_places(names.story(), "", from, names, suggestion);
  if (wanted == Wanted::Place) {
    suggestion.consider("END");
    suggestion.consider("DONE");
  }
  if (wanted == Wanted::Function) {
    for (const auto& [name, flow] : names.story().children) {
      if (flow->function) suggestion.consider(name);
    }
    consider_all(names.externals, suggestion);
    consider_all(names.lists, suggestion);
    for (const Builtin& builtin : builtins()) suggestion.consider(builtin.name);
  }
  if (wanted == Wanted::Value || wanted == Wanted::Variable) {
    consider_all(from.variables, suggestion);
    consider_all(names.story().variables, suggestion);
  }
  if (wanted == Wanted::Value) {
    consider_all(names.constants, suggestion);
    suggestion.consider("true");
    suggestion.consider("false");
  }
  if (wanted == Wanted::Value || wanted == Wanted::ListItem) consider_all(names.items, suggestion);
}

/// The path with its first wrong name put right.
std::optional<std::string> suggest(Path path, Wanted wanted, const FlowNames& from, const Names& names) {
  std::size_t good = 0;
  if (path.size() > 1 && names.lists.contains(path[0].text)) good = 1;
  while (good + 1 < path.size() && names.find_place(path.first(good + 1), from) != nullptr) ++good;

  Suggestion suggestion(path[good].text);
  if (good > 0) {
    consider_members(path.first(good), from, names, suggestion);
  } else if (path.size() > 1) {
    consider_places(names.story(), "", from, names, suggestion);
    consider_all(names.lists, suggestion);
  } else {
    consider_names(wanted, from, names, suggestion);
  }
  const std::string meant = suggestion.best() + (good + 1 < path.size() ? '.' + dotted(path.subspan(good + 1)) : "");
  if (suggestion.best().empty() || meant == dotted(path)) return std::nullopt;
  return fmt::format("did you mean '{}'?", meant);
}

/// The cure when the name exists, but cannot be used like this.
std::optional<std::string> explain(Path path, Wanted wanted, const FlowNames& from, const Names& names,
                                   const Reporter& report) {
  const Name name = path.front();
  const Variable* variable = names.find_variable(name.text, from);
  if (wanted == Wanted::ListItem) {
    const bool has_value =
        names.find_place(path, from) != nullptr ||
        (path.size() == 1 && (variable != nullptr || names.constants.contains(name.text) || is_reserved(name.text)));
    if (!has_value) return std::nullopt;
    return "a name alone in parentheses is a list; remove them to use its value";
  }
  if (path.size() > 1) return std::nullopt;
  if (wanted == Wanted::Variable && names.constants.contains(name.text)) {
    return "it is a CONST, which cannot change; declare it with VAR";
  }
  if (variable != nullptr) {
    return fmt::format("a variable is only a target below its declaration; move that up from {}",
                       report.mention(variable->name.at, name.at));
  }
  if (from.parent != nullptr && from.parent->variables.contains(name.text)) {
    return fmt::format("a stitch cannot see the temporaries and parameters of '{}'; pass it as an argument",
                       from.parent->flow->name.text);
  }
  return std::nullopt;
}

}  // namespace

void report_unknown(Path path, Wanted wanted, const FlowNames& from, const Names& names, Reporter& report) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> wording{{
      {"knot, stitch or label", "write it, or INCLUDE the file that has it"},
      {"function", "write it, or declare it with EXTERNAL"},
      {"variable, list item or read count", "declare it, or INCLUDE the file that has it"},
      {"variable", "declare it with VAR or '~ temp'"},
      {"list item", "add it to a LIST"},
  }};
  const auto [what, fallback] = wording.at(static_cast<std::size_t>(wanted));
  std::optional<std::string> cure = explain(path, wanted, from, names, report);
  if (!cure && report.errors() < most_searches) cure = suggest(path, wanted, from, names);
  report.error(path[0].at, "no {} here is called '{}'; {}", what, dotted(path), cure.value_or(std::string(fallback)));
}

}  // namespace troupe::compiler
