#include "check/overflow.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "check/components.hpp"

namespace troupe::checker {

std::vector<Slot> find_overflows(const StateGraph& graph) {
  using NodeId = StateGraph::NodeId;
  constexpr std::uint64_t headroom = INT32_MAX - Relevance::Need::largest;
  std::vector<Slot> overflows(graph.size(), none);
  if (graph.additions.empty()) return overflows;

  // The most that any variable grows by on a way from a node; `none` until its component is done.
  std::vector<std::uint32_t> gains(graph.size(), none);
  const auto gain_from = [&](NodeId node) -> std::uint64_t { return gains[node] != none ? gains[node] : 0; };
  const auto successors = [&](NodeId node) { return graph.successors(node); };
  for_each_component(graph.size(), successors, [&](std::span<const NodeId> members) {
    Slot overflow = none;
    std::uint64_t gain = 0;
    for (const NodeId node : members) {
      for (const NodeId next : successors(node)) {
        overflow = std::min(overflow, overflows[next]);
        gain = std::max(gain, gain_from(next));
      }
      for (const auto& addition : std::ranges::equal_range(graph.additions, node, {}, &StateGraph::Addition::from)) {
        const std::uint64_t total = addition.growth.amount + gain_from(addition.to);
        if (total > headroom || (addition.lasts && gains[addition.to] == none)) {
          overflow = std::min(overflow, addition.growth.global);
        } else {
          gain = std::max(gain, total);
        }
      }
    }
    for (const NodeId node : members) {
      overflows[node] = overflow;
      gains[node] = static_cast<std::uint32_t>(gain);
    }
  });
  return overflows;
}

std::string describe_overflow(const Model& model, Slot global) {
  return fmt::format("'{}' grows past 2,147,483,647 and turns negative", model.program.globals[global]);
}

}  // namespace troupe::checker
