#pragma once

#include <deque>
#include <ranges>
#include <vector>

#include "check/sandbox.hpp"

namespace troupe::checker {

/// States and the moves between them. They are numbered in the order found, and expanded in that order.
struct StateGraph {
  using NodeId = std::uint32_t;

  struct Node {
    Move move;  ///< From its parent.
    NodeId parent = none;
    std::uint32_t depth = 0;
    std::uint32_t first_edge = 0;
    FlowSet movers : 31 = 0;         ///< The flows that take a step from here, other than to sleep on.
    std::uint32_t doubtful : 1 = 0;  ///< It may lead to states that the graph lacks.
  };

  /// An edge's step has added to a variable.
  struct Addition {
    NodeId from;
    NodeId to;
    Growth growth;
    bool lasts;  ///< The sum is still there after the step, and the story may read it.
  };

  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes.size()); }
  [[nodiscard]] Standing standing(NodeId node, std::uint32_t flow) const {
    return standings[std::size_t{node} * flows + flow];
  }
  [[nodiscard]] auto successors(NodeId node) const {
    const std::size_t begin = node < expanded ? nodes[node].first_edge : edges.size();
    const std::size_t end = node + 1 < expanded ? nodes[node + 1].first_edge : edges.size();
    return std::ranges::subrange(edges.begin() + static_cast<std::ptrdiff_t>(begin),
                                 edges.begin() + static_cast<std::ptrdiff_t>(end));
  }

  std::uint32_t flows = 1;
  NodeId expanded = 0;
  std::deque<Node> nodes = {};
  std::deque<Standing> standings = {};
  std::deque<NodeId> edges = {};
  std::deque<Addition> additions = {};  ///< In the order of `from`.
};

/// A state in which a flow has just lost its last way to an ending, or has fallen asleep for ever.
struct Trap {
  StateGraph::NodeId node;
  Fault fault;
};

/// The nearest to the root of each cause. An error counts as a way out, since it is a finding of its own; and so does
/// whatever has not been tried.
std::vector<Trap> find_traps(const StateGraph& graph, const Model& model);

}  // namespace troupe::checker
