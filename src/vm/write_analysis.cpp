#include "vm/write_analysis.hpp"

#include <algorithm>

namespace troupe::vm {
namespace {

using story::Address;
using story::Control;
using story::Instruction;
using story::Op;
using story::Touches;

bool writes_world(const Rules& rules, const Instruction& instruction, bool refs_reach_world) {
  const auto shared = [&](std::uint32_t counter) {
    return counter != none && rules.counter_scope(counter) == Scope::World;
  };
  switch (traits_of(instruction.op).writes) {
  case Touches::Nothing: return false;
  case Touches::Global: return rules.scopes[instruction.a] == Scope::World;
  case Touches::Referent: return refs_reach_world;
  case Touches::Counter: return shared(instruction.a);
  case Touches::Counts: {
    const story::ContainerCode& counters = rules.script.program.containers[instruction.a];
    return shared(counters.visits) || shared(counters.turns);
  }
  case Touches::Random: return shared(story::SeedCounter);
  case Touches::AnyCounts: break;
  }
  return true;
}

/// Calls `edge` with each address that can run next. A frame's own end has none: the machine asks about the addresses
/// that its frames and threads go back to. Returns false if only the run can tell, as the host may supply the target.
bool for_each_successor(const Rules& rules, Address address, const auto& edge) {
  const story::Program& program = rules.script.program;
  const Instruction& instruction = program.code[address];
  switch (traits_of(instruction.op).control) {
  case Control::Next: break;
  case Control::Jump: edge(instruction.a); return true;
  case Control::Branch:
  case Control::Call:
  case Control::Later: edge(instruction.a); break;
  case Control::Offer:
    if ((program.choices[instruction.a].flags & story::ChoicePoint::Fallback) != 0)
      edge(instruction.b != none ? instruction.b : program.choices[instruction.a].target);
    break;
  case Control::External:
    if (rules.links[instruction.a] == Link::Call) return false;
    if (rules.links[instruction.a] == Link::Fallback && instruction.b != none) edge(instruction.b);
    break;
  case Control::Anywhere: return false;
  case Control::Leave: return true;
  }
  edge(address + 1);
  return true;
}

}  // namespace

std::vector<bool> find_world_writes(const Rules& rules) {
  const std::vector<Instruction>& code = rules.script.program.code;
  const bool refs_reach_world = std::ranges::any_of(code, [&](const Instruction& instruction) {
    return instruction.op == Op::PushRef && instruction.b != none && rules.scopes[instruction.b] == Scope::World;
  });

  std::vector<std::pair<Address, Address>> edges;  // To, from.
  std::vector<Address> found;
  for (Address address = 0; address < code.size(); ++address) {
    const bool known = for_each_successor(rules, address, [&](Address next) { edges.emplace_back(next, address); });
    if (!known || writes_world(rules, code[address], refs_reach_world)) found.push_back(address);
  }
  std::ranges::sort(edges);

  std::vector<bool> may_write(code.size());
  while (!found.empty()) {
    const Address address = found.back();
    found.pop_back();
    if (may_write[address]) continue;
    may_write[address] = true;
    for (const auto& edge : std::ranges::equal_range(edges, address, {}, &std::pair<Address, Address>::first)) {
      found.push_back(edge.second);
    }
  }
  return may_write;
}

}  // namespace troupe::vm
