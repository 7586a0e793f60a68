#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "story/layout.hpp"

namespace troupe::checker {

using story::none;

/// Calls `visit(members)` for each strongly connected component of a graph, after all those that it leads to.
/// `successors(node)` gives a random-access range. This is Tarjan's algorithm, with its own stack.
void for_each_component(std::uint32_t nodes, const auto& successors, const auto& visit) {
  struct Visit {
    std::uint32_t node;
    std::uint32_t edge;
    std::uint32_t lowest;
  };
  constexpr std::uint32_t finished = none - 1;
  std::vector<std::uint32_t> positions(nodes, none);  // In `pending`.
  std::vector<std::uint32_t> pending;
  std::vector<Visit> visits;
  const auto enter = [&](std::uint32_t node) {
    positions[node] = static_cast<std::uint32_t>(pending.size());
    pending.push_back(node);
    visits.push_back({node, 0, positions[node]});
  };
  for (std::uint32_t root = 0; root < nodes; ++root) {
    if (positions[root] == none) enter(root);
    while (!visits.empty()) {
      Visit& top = visits.back();
      if (const auto& edges = successors(top.node); top.edge < static_cast<std::size_t>(edges.size())) {
        const std::uint32_t next = edges[top.edge++];
        top.lowest = std::min(top.lowest, positions[next]);
        if (positions[next] == none) enter(next);
        continue;
      }
      const Visit done = top;
      visits.pop_back();
      if (done.lowest < positions[done.node]) {
        visits.back().lowest = std::min(visits.back().lowest, done.lowest);
        continue;
      }
      const std::span<const std::uint32_t> members = std::span(pending).subspan(done.lowest);
      visit(members);
      for (const std::uint32_t member : members) positions[member] = finished;
      pending.resize(done.lowest);
    }
  }
}

/// Whether a component holds a cycle.
bool is_cyclic(std::span<const std::uint32_t> members, const auto& successors) {
  return members.size() > 1 || std::ranges::count(successors(members.front()), members.front()) > 0;
}

}  // namespace troupe::checker
