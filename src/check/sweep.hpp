#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "check/projection.hpp"
#include "check/runner.hpp"
#include "check/state_graph.hpp"

namespace troupe::checker {

/// A breadth-first search of the states that follow from one, with one seed.
class Sweep {
public:
  using NodeId = StateGraph::NodeId;

  /// It starts from the sandbox's state, which `play` leads to. With a `projection` it goes deep quickly, and
  /// proves nothing.
  Sweep(Runner& runner, Play play, std::size_t most_bytes, std::optional<Projection> projection = {});

  [[nodiscard]] bool is_complete() const { return graph_.expanded == graph_.size(); }
  [[nodiscard]] bool is_full() const;
  /// Tries each move of the next state.
  void expand();
  /// Expands states while it can, until it has found so many, or `is_enough()`.
  void run(std::size_t most_states, const auto& is_enough) {
    while (!is_complete() && graph_.size() < most_states && !is_enough() && !is_full() && runner_.goes_on()) expand();
  }

  [[nodiscard]] const StateGraph& graph() const { return graph_; }
  [[nodiscard]] Play play_to(NodeId node) const;
  /// Offers the search each trap that it has shown.
  void offer_traps();

  unsigned doubts = 0;
  FlowSet enders = 0;  ///< The flows that it has seen end. After an error, that is all of them.
  FlowSet movers = 0;
  bool drew = false;  ///< Some step drew a number that matters.

private:
  /// Returns the node of the sandbox's state, or `none` if the projection leaves that out.
  NodeId add_node(NodeId parent, const Move& move);
  Snapshot recall(NodeId node);
  /// Adds the last `count` moves of the way to a node, and returns the node that they start from.
  NodeId add_moves(std::uint32_t count, NodeId node, std::vector<Move>& moves) const;
  SharedPlay shared_play_to(NodeId node);

  Runner& runner_;
  Sandbox& sandbox_;
  const Play start_;
  const std::size_t most_bytes_;
  std::optional<Projection> projection_;
  StateGraph graph_;
  boost::unordered_flat_map<std::uint64_t, NodeId> seen_;
  std::deque<std::pair<NodeId, Snapshot>> kept_;    // Of those yet to be expanded, as many as there is room for.
  std::vector<std::pair<NodeId, Snapshot>> trail_;  // From the root to the last that had to be played again.
  boost::unordered_flat_map<NodeId, std::weak_ptr<const SharedPlay>> shared_;  // The plays to a few of the nodes.
  std::size_t snapshot_bytes_ = 0;
  std::vector<Move> moves_;
};

}  // namespace troupe::checker
