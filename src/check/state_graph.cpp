#include "check/state_graph.hpp"

#include <algorithm>
#include <set>

#include "check/components.hpp"
#include "check/overflow.hpp"

namespace troupe::checker {
namespace {

using NodeId = StateGraph::NodeId;

constexpr bool has_flow(FlowSet set, std::uint32_t flow) { return (set >> flow & 1) != 0; }

class TrapFinder {
public:
  TrapFinder(const StateGraph& graph, const Model& model) : graph_(graph), model_(model), futures_(graph.size()) {}

  std::vector<Trap> run() {
    for_each_component(
        graph_.size(), [&](NodeId node) { return graph_.successors(node); },
        [&](std::span<const NodeId> members) { add_component(members); });
    std::vector<Trap> traps;
    std::set<Cause> causes;
    const std::vector<Slot> overflows = find_overflows(graph_);
    const auto add = [&](NodeId node, Fault fault) {
      if (graph_.standing(node, fault.flow).kind != Standing::Enclosed) fault.overflow = overflows[node];
      if (causes.insert(fault.cause).second) traps.push_back({node, std::move(fault)});
    };
    for (NodeId node = 0; node < graph_.size(); ++node) {
      const auto is_new = [&](const auto& holds) {
        return holds(node) && (node == 0 || !holds(graph_.nodes[node].parent));
      };
      for (std::uint32_t flow = 0; flow < graph_.flows; ++flow) {
        if (is_new([&](NodeId at) { return is_trapped(at, flow); }))
          add(node, {{Cause::Kind::Trap, loop_of(node, flow), model_.first_alike[flow]}, flow});
      }
      if (is_new([&](NodeId at) { return has_all_its_sleepers(at); })) add(node, sleep_at(node));
    }
    return traps;
  }

private:
  /// What can still happen from a state.
  struct Future {
    FlowSet enders = 0;
    FlowSet movers = 0;
    std::uint32_t sink = none;  // If some flow cannot end: one that the state leads to.
  };

  /// A component that leads nowhere else, and in which some flow has not ended.
  struct Sink {
    NodeId node;
    std::vector<Standing> standings;  // The first of each flow's.
  };

  void add_component(std::span<const NodeId> members) {
    Future future;
    for (const NodeId node : members) {
      bool unknown = node >= graph_.expanded || graph_.nodes[node].doubtful != 0;
      for (std::uint32_t flow = 0; flow < graph_.flows; ++flow) {
        unknown |= graph_.standing(node, flow).kind == Standing::Faulted;
        if (graph_.standing(node, flow).is_over()) future.enders |= FlowSet{1} << flow;
      }
      future.movers |= graph_.nodes[node].movers;
      if (unknown) future.enders = future.movers = model_.all_flows();
      for (const NodeId next : graph_.successors(node)) {
        future.enders |= futures_[next].enders;
        future.movers |= futures_[next].movers;
        future.sink = std::min(future.sink, futures_[next].sink);
      }
    }
    if (future.enders != model_.all_flows() && future.sink == none) future.sink = add_sink(members);
    for (const NodeId node : members) futures_[node] = future;
  }

  std::uint32_t add_sink(std::span<const NodeId> members) {
    Sink& sink = sinks_.emplace_back(members.front());
    for (std::uint32_t flow = 0; flow < graph_.flows; ++flow) {
      const auto place = [&](NodeId node) { return Address{graph_.standing(node, flow).place}; };
      sink.standings.push_back(graph_.standing(std::ranges::min(members, {}, place), flow));
    }
    return static_cast<std::uint32_t>(sinks_.size() - 1);
  }

  [[nodiscard]] bool goes_round_for_ever(NodeId node, std::uint32_t flow) const {
    const Future& future = futures_[node];
    return !has_flow(future.enders, flow) && has_flow(futures_[sinks_[future.sink].node].movers, flow);
  }

  [[nodiscard]] bool is_trapped(NodeId node, std::uint32_t flow) const {
    const Standing standing = graph_.standing(node, flow);
    return standing.kind == Standing::Enclosed ||
           (standing.kind != Standing::Unstarted && goes_round_for_ever(node, flow));
  }

  /// One address for the loop, whichever of its choices are still on offer.
  [[nodiscard]] Address loop_of(NodeId node, std::uint32_t flow) const {
    const Standing standing =
        goes_round_for_ever(node, flow) ? sinks_[futures_[node].sink].standings[flow] : graph_.standing(node, flow);
    const story::Program& program = model_.program;
    Address place = standing.place;
    if (program.code[place].op != Op::Choice) return place;
    if (standing.kind == Standing::Enclosed)
      place = model_.closed_loops.after_pick(program.choices[program.code[place].a].target);
    std::uint32_t site = program.code[place].a;
    const auto weave = [&](std::uint32_t choice) { return program.layout[program.choices[choice].body].parent; };
    while (site > 0 && weave(site - 1) == weave(site)) --site;
    return program.guards[program.choices[site].guard].end;
  }

  [[nodiscard]] FlowSet sleepers_for_ever(NodeId node) const {
    FlowSet sleepers = 0;
    for (std::uint32_t flow = 0; flow < graph_.flows; ++flow) {
      if (graph_.standing(node, flow).kind == Standing::Asleep) sleepers |= FlowSet{1} << flow;
    }
    return sleepers & ~futures_[node].movers;
  }

  /// Flows that wait for each other are one finding, which is where the last of them falls asleep.
  [[nodiscard]] bool has_all_its_sleepers(NodeId node) const {
    const FlowSet sleepers = sleepers_for_ever(node);
    return sleepers != 0 && sleepers == sleepers_for_ever(sinks_[futures_[node].sink].node);
  }

  [[nodiscard]] Fault sleep_at(NodeId node) const {
    Fault fault{{Cause::Kind::Sleep}};
    for (std::uint32_t flow = 0; flow < graph_.flows; ++flow) {
      const Address place = graph_.standing(node, flow).place;
      if (has_flow(sleepers_for_ever(node), flow) && place < fault.cause.at)
        fault = {{Cause::Kind::Sleep, place}, flow};
    }
    return fault;
  }

  const StateGraph& graph_;
  const Model& model_;
  std::vector<Future> futures_;
  std::deque<Sink> sinks_;
};

}  // namespace

std::vector<Trap> find_traps(const StateGraph& graph, const Model& model) { return TrapFinder(graph, model).run(); }

}  // namespace troupe::checker
