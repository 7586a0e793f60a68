#include "vm/rules.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "vm/write_analysis.hpp"

namespace troupe::vm {
namespace {

/// Gives each cell its scope: the preset's, then the story's directives, then the host's own entries.
std::vector<Scope> home_cells(const story::Program& program, const WorldPolicy& policy) {
  const std::uint32_t globals = program.globals.size();
  std::vector<Scope> scopes(globals, policy.variables);
  scopes.resize(std::size_t{globals} + program.counter_count, policy.counts);
  scopes[globals + story::TurnCounter] = policy.turn_index;
  scopes[globals + story::SeedCounter] = scopes[globals + story::PreviousRandomCounter] = policy.random;

  // Names arrive sorted, so a stitch comes after its knot and overrides it.
  const auto apply = [&](const std::map<std::string, Scope>& entries) {
    std::vector<std::string> unknown;
    for (const auto& [name, scope] : entries) {
      const std::uint32_t global = program.globals.find(name);
      const story::ContainerId knot = global == none ? program.find_target(name) : none;
      if (global != none) scopes[global] = scope;
      if (global == none && knot == none) unknown.push_back(name);
      for (story::ContainerId id = knot; knot != none && id < program.layout[knot].after; ++id) {
        for (const std::uint32_t counter : {program.containers[id].visits, program.containers[id].turns}) {
          if (counter != none) scopes[globals + counter] = scope;
        }
      }
    }
    return unknown;
  };

  std::map<std::string, Scope> directed;
  for (const auto* group : {&program.tree.directives.variables, &program.tree.directives.knots}) {
    for (const story::Annotation& annotation : *group) {
      if (annotation.scope) directed[annotation.name] = *annotation.scope;
    }
  }
  for (const auto& unknown : {apply(directed), apply(policy.overrides)}) {
    if (unknown.empty()) continue;
    throw PolicyError(fmt::format("the world's policy names '{}', but the story has no such variable, knot or stitch",
                                  fmt::join(unknown, "', '")),
                      unknown);
  }
  return scopes;
}

}  // namespace

Rules::Rules(const Script& script, const WorldPolicy& policy, const Limits& limits, std::vector<Link> links)
    : script(script),
      limits(limits),
      links(std::move(links)),
      globals(script.program.globals.size()),
      scopes(home_cells(script.program, policy)),
      all_world(scopes.size(), Scope::World),
      shares_state(std::ranges::count(scopes, Scope::World) > 0),
      logs_guards(shares_state || std::ranges::count(this->links, Link::Query) > 0) {
  if (shares_state && std::ranges::count(this->links, Link::Action) > 0) may_write_world = find_world_writes(*this);
}

}  // namespace troupe::vm
