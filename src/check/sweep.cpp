#include "check/sweep.hpp"

#include <algorithm>
#include <ranges>

namespace troupe::checker {

Sweep::Sweep(Runner& runner, Play play, std::size_t most_bytes, std::optional<Projection> projection)
    : runner_(runner),
      sandbox_(runner.sandbox),
      start_(std::move(play)),
      most_bytes_(most_bytes),
      projection_(std::move(projection)),
      graph_{.flows = runner.model.flows()} {
  trail_.emplace_back(0, sandbox_.snapshot());
  add_node(none, {});
}

bool Sweep::is_full() const {
  // Finding the traps takes some too, and the table is there three times over while it grows.
  constexpr std::size_t trap_bytes = 44;
  constexpr std::size_t bucket_bytes = 17;
  constexpr std::size_t most_edges = UINT32_MAX / 2;
  const bool grows = seen_.size() > seen_.max_load() - seen_.max_load() / 8;
  const std::size_t node_bytes = sizeof(StateGraph::Node) + graph_.flows * sizeof(Standing) + trap_bytes;
  const std::size_t bytes = graph_.size() * node_bytes + graph_.edges.size() * sizeof(NodeId) + snapshot_bytes_ +
                            graph_.additions.size() * sizeof(StateGraph::Addition) +
                            seen_.bucket_count() * bucket_bytes * (grows ? 3 : 1) +
                            (projection_ ? projection_->bytes() : 0);
  return bytes > most_bytes_ || graph_.edges.size() > most_edges;
}

Sweep::NodeId Sweep::add_node(NodeId parent, const Move& move) {
  // Beyond this, playing a state again from the trail is quicker than fetching it from memory.
  constexpr std::size_t most_snapshot_bytes = std::size_t{64} << 20;
  const NodeId id = graph_.size();
  const std::uint32_t depth = parent != none ? graph_.nodes[parent].depth + 1 : 0;
  if (projection_) {
    if (!projection_->admits(runner_.fingerprint, depth)) return none;
  } else if (const auto [known, added] = seen_.try_emplace(runner_.fingerprint.whole(), id); !added) {
    return known->second;
  }
  graph_.nodes.push_back({move, parent, depth});
  bool over = true;
  for (std::uint32_t flow = 0; flow < graph_.flows; ++flow) {
    const Standing standing = graph_.standings.emplace_back(sandbox_.standing(flow));
    over &= standing.is_over();
    if (standing.is_over())
      enders |= standing.kind == Standing::Faulted ? runner_.model.all_flows() : FlowSet{1} << flow;
  }
  if (!over && snapshot_bytes_ < std::min(most_bytes_ / 4, most_snapshot_bytes))
    snapshot_bytes_ += kept_.emplace_back(id, sandbox_.snapshot()).second.bytes();
  return id;
}

/// Puts the sandbox in a node's state. Neighbours in the queue share most of their way, which the trail remembers.
Snapshot Sweep::recall(NodeId node) {
  if (!kept_.empty() && kept_.front().first == node) {
    Snapshot snapshot = std::move(kept_.front().second);
    kept_.pop_front();
    snapshot_bytes_ -= snapshot.bytes();
    sandbox_.restore(snapshot);
    return snapshot;
  }
  std::vector<NodeId> way;
  for (; graph_.nodes[node].depth >= trail_.size() || trail_[graph_.nodes[node].depth].first != node;
       node = graph_.nodes[node].parent)
    way.push_back(node);
  for (; trail_.back().first != node; trail_.pop_back()) snapshot_bytes_ -= trail_.back().second.bytes();
  sandbox_.restore(trail_.back().second);
  for (const auto next : std::views::reverse(way)) {
    if (Move move = graph_.nodes[next].move; sandbox_.allows(move)) doubts |= sandbox_.take(move).doubts;
    snapshot_bytes_ += trail_.emplace_back(next, sandbox_.snapshot()).second.bytes();
  }
  return trail_.back().second;
}

void Sweep::expand() {
  const NodeId id = graph_.expanded++;
  StateGraph::Node& node = graph_.nodes[id];
  node.first_edge = static_cast<std::uint32_t>(graph_.edges.size());
  bool over = true;
  for (std::uint32_t flow = 0; flow < graph_.flows; ++flow) over &= graph_.standing(id, flow).is_over();
  if (over) return;

  const Snapshot snapshot = recall(id);
  moves_ = sandbox_.moves();
  const std::size_t plain_moves = moves_.size();
  const std::size_t most_moves = plain_moves * StubAnswers::most_variants;
  const bool swept = start_.moves.empty() && !projection_;
  unsigned own_doubts = 0;
  for (std::size_t index = 0; index < moves_.size(); ++index) {
    // Draws are forced only to show a trap, which one doubt prevents.
    if (own_doubts != 0 && sandbox_.context().forced) break;
    if (index >= plain_moves && !runner_.goes_on()) {
      own_doubts |= CutShort;
      break;
    }
    if (index > 0) sandbox_.restore(snapshot);
    Move move = moves_[index];
    if (!sandbox_.allows(move)) {
      own_doubts |= move.kind == Move::Kind::Wait ? Timing : HostState;
      continue;
    }
    const auto play = [&] {
      SharedPlay so_far = shared_play_to(id);
      so_far.rest.moves.push_back(move);
      return so_far;
    };
    const Outcome& outcome = runner_.take(move, start_.moves.size() + node.depth + 1, play, swept);
    own_doubts |= outcome.doubts;
    drew |= outcome.drew;
    if (outcome.woke) node.movers |= FlowSet{1} << move.flow;
    sandbox_.answers().for_each_variant([&](StubAnswers::Code code) {
      if (moves_.size() < most_moves) moves_.emplace_back(move).argument = code;
      if (moves_.size() >= most_moves) own_doubts |= ManyAnswers;
    });
    const NodeId next = add_node(id, move);
    if (next == none) continue;
    graph_.edges.push_back(next);
    for (const Growth& growth : outcome.growth)
      graph_.additions.push_back({id, next, growth, runner_.fingerprint.has_rounded(growth.global)});
  }
  // The seed is part of the state, so a trap is real for whoever has that seed.
  node.doubtful = (own_doubts & ~Seeds) != 0 ? 1 : 0;
  doubts |= own_doubts;
  movers |= node.movers;
}

Sweep::NodeId Sweep::add_moves(std::uint32_t count, NodeId node, std::vector<Move>& moves) const {
  moves.resize(moves.size() + count);
  for (Move& move : moves | std::views::reverse | std::views::take(count)) {
    move = graph_.nodes[node].move;
    node = graph_.nodes[node].parent;
  }
  return node;
}

Play Sweep::play_to(NodeId node) const {
  Play play = start_;
  add_moves(graph_.nodes[node].depth, node, play.moves);
  return play;
}

SharedPlay Sweep::shared_play_to(NodeId node) {
  constexpr std::uint32_t stride = 64;  // Plays are shared up to a depth that is a multiple of this.
  const std::uint32_t depth = graph_.nodes[node].depth;
  if (depth <= stride || depth > Corpus::most_moves) return {play_to(node)};
  SharedPlay play{{start_.seed}};
  const NodeId ancestor = add_moves((depth - 1) % stride + 1, node, play.rest.moves);
  play.before = shared_[ancestor].lock();
  if (!play.before) {
    play.before = std::make_shared<const SharedPlay>(shared_play_to(ancestor));
    shared_[ancestor] = play.before;
  }
  return play;
}

void Sweep::offer_traps() {
  if (!runner_.model.options.traps) return;
  for (Trap& trap : find_traps(graph_, runner_.model))
    runner_.search.offer({std::move(trap.fault), play_to(trap.node), start_.moves.empty()});
}

}  // namespace troupe::checker
