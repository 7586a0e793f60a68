#include "vm/write_analysis.hpp"

#include <algorithm>

namespace troupe::vm {
namespace {

using story::Address;
using story::Instruction;
using story::Op;

bool writes_world(const Rules& rules, const Instruction& instruction, bool refs_reach_world) {
  const auto shared = [&](std::uint32_t counter) {
    return counter != none && rules.counter_scope(counter) == Scope::World;
  };
  switch (instruction.op) {
  case Op::SetGlobal: return rules.scopes[instruction.a] == Scope::World;
  case Op::SetTemp: return refs_reach_world;
  case Op::Random:
  case Op::SeedRandom:
  case Op::ListRandom: return shared(story::SeedCounter);
  case Op::Visit: {
    const story::ContainerCode& counters = rules.script.program.containers[instruction.a];
    return shared(counters.visits) || shared(counters.turns);
  }
  // These go to a target that is only known at run time, which the host may even have supplied.
  case Op::Indirect: return true;
  case Op::External: return rules.links[instruction.a] == Link::Call;
  default: return false;
  }
}

/// Calls `edge` with each address that can run next. A frame's own end has none: the machine asks
/// about the addresses that its frames and threads go back to.
void for_each_successor(const Rules& rules, Address address, const auto& edge) {
  const story::Program& program = rules.script.program;
  const Instruction& instruction = program.code[address];
  const Op op = instruction.op;
  if (takes_address(op)) edge(instruction.a);
  if (op == Op::External && rules.links[instruction.a] == Link::Fallback && instruction.b != none) edge(instruction.b);
  if (op == Op::Choice && (program.choices[instruction.a].flags & story::ChoicePoint::Fallback) != 0) {
    edge(instruction.b != none ? instruction.b : program.choices[instruction.a].target);
  }
  const bool ends = op == Op::Jump || op == Op::Return || op == Op::TunnelReturn || op == Op::TextReturn ||
                    op == Op::Done || op == Op::End || op == Op::FallOff;
  if (!ends) edge(address + 1);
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
    for_each_successor(rules, address, [&](Address next) { edges.emplace_back(next, address); });
    const bool returns_elsewhere =
        code[address].op == Op::TunnelReturn && (address == 0 || code[address - 1].op != Op::PushVoid);
    if (returns_elsewhere || writes_world(rules, code[address], refs_reach_world)) found.push_back(address);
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
