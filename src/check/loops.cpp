#include "check/loops.hpp"

#include <algorithm>
#include <optional>

#include "check/components.hpp"

namespace troupe::checker {
namespace {

using story::ChoicePoint;

/// A block has two nodes here. The second is for when a choice is sure to have been offered, so that running out of
/// content does not end the flow.
std::uint32_t offer_node(const ControlFlow& flow, Address address, bool offered) {
  return flow.block_at(address) + (offered ? flow.size() : 0);
}

/// Where a block leads; or nothing if the flow may end there, or go where only the run can tell.
std::optional<ControlFlow::Edges> ways_on(const ControlFlow& flow, ControlFlow::Block block, bool offered) {
  if (block == flow.anywhere()) return std::nullopt;
  const Address last = flow.end(block) - 1;
  const story::Instruction& instruction = flow.program.code[last];
  if (flow.goes_anywhere(instruction)) return std::nullopt;
  ControlFlow::Edges edges;
  switch (instruction.op) {
  case Op::End:
  case Op::Return:
  case Op::TunnelReturn: return std::nullopt;
  case Op::Done:
  case Op::FallOff: return offered ? std::optional(edges) : std::nullopt;
  case Op::Call:
  case Op::External: edges.push_back(offer_node(flow, last + 1, offered)); break;
  case Op::Choice: {
    const std::uint8_t flags = flow.program.choices[instruction.a].flags;
    const bool certain = (flags & (ChoicePoint::Condition | ChoicePoint::OnceOnly)) == 0;
    edges = {offer_node(flow, flow.picked(instruction), false), offer_node(flow, last + 1, offered || certain)};
    break;
  }
  default: flow.for_each_successor(last, [&](Address next) { edges.push_back(offer_node(flow, next, offered)); });
  }
  return edges;
}

/// Calls `visit(first address, blocks)` for each loop that a step can go round in only these blocks, after those that
/// it leads to.
void for_each_step_loop(const ControlFlow& flow, const std::vector<bool>& blocks, const auto& visit) {
  const auto within_step = [&](ControlFlow::Block block) {
    ControlFlow::Edges edges = blocks[block] ? flow.successors(block) : ControlFlow::Edges{};
    if (edges.empty() || block == flow.anywhere()) return edges;
    const story::Instruction& last = flow.program.code[flow.end(block) - 1];
    if (last.op == Op::Choice && (flow.program.choices[last.a].flags & ChoicePoint::Fallback) == 0)
      edges.erase(edges.begin());
    return edges;
  };
  for_each_component(flow.size(), within_step, [&](std::span<const std::uint32_t> members) {
    if (is_cyclic(members, within_step)) visit(flow.begin(std::ranges::min(members)), members);
  });
}

}  // namespace

ClosedLoops::ClosedLoops(const ControlFlow& flow) : flow_(flow), loops_(std::size_t{2} * flow.size(), none) {
  std::vector<ControlFlow::Edges> edges(loops_.size());
  std::vector<bool> may_end(loops_.size());
  for (std::uint32_t node = 0; node < edges.size(); ++node) {
    const std::optional<ControlFlow::Edges> ways = ways_on(flow, node % flow.size(), node >= flow.size());
    may_end[node] = !ways;
    if (ways) edges[node] = *ways;
  }
  const auto successors = [&](std::uint32_t node) -> const ControlFlow::Edges& { return edges[node]; };
  for_each_component(static_cast<std::uint32_t>(edges.size()), successors, [&](std::span<const std::uint32_t> members) {
    bool ends = false;
    Address onward = none;
    Address own = none;
    for (const std::uint32_t node : members) {
      ends |= may_end[node];
      for (const std::uint32_t next : edges[node]) {
        ends |= may_end[next];
        onward = std::min(onward, loops_[next]);
      }
      const Address last = flow.end(node % flow.size()) - 1;
      if (flow.program.code[last].op == Op::Choice) own = std::min(own, last);
    }
    const Address loop = onward == none && is_cyclic(members, successors) ? own : onward;
    for (const std::uint32_t node : members) {
      may_end[node] = ends;
      loops_[node] = ends ? none : loop;
    }
  });
  loops_.resize(flow.size());
}

Address runaway_loop(const ControlFlow& flow, const std::vector<bool>& running, std::span<const Address> stack) {
  // Of the loops that still run, the one that leads to the others keeps them going.
  Address outermost = none;
  for_each_step_loop(flow, running, [&](Address first, auto /*members*/) { outermost = first; });
  if (outermost != none) return outermost;

  std::vector<bool> direct(flow.size(), true);
  direct[flow.anywhere()] = false;
  std::vector<Address> loops(flow.size(), none);
  for_each_step_loop(flow, direct, [&](Address first, auto members) {
    for (const ControlFlow::Block block : members) loops[block] = first;
  });
  for (const Address address : stack) {
    if (loops[flow.block_at(address)] != none) return loops[flow.block_at(address)];
  }
  return stack.front();
}

}  // namespace troupe::checker
