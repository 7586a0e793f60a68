#include "check/consumers.hpp"

#include <optional>

namespace troupe::checker {
namespace {

struct StackEffect {
  std::uint32_t pops = 0;
  std::uint32_t pushes = 1;
};

/// The function that a `Call` calls.
story::ContainerId callee_of(const story::Program& program, Address call) {
  return program.target_of(program.origin(call));
}

/// Nothing for an instruction that no plain expression goes on past.
std::optional<StackEffect> stack_effect(const story::Program& program, Address address) {
  const story::Instruction& instruction = program.code[address];
  if (instruction.op >= Op::Add) return StackEffect{instruction.op < Op::Not ? 2U : 1U};
  if (instruction.op >= Op::PushVoid && instruction.op <= Op::PushRef) return StackEffect{};
  switch (instruction.op) {
  case Op::GetGlobal:
  case Op::GetTemp:
  case Op::GetCounter:
  case Op::ChoiceCount: return StackEffect{};
  case Op::BeginGuard:
  case Op::EndGuard:
  case Op::Visit: return StackEffect{0, 0};
  case Op::ReadCount:
  case Op::TurnsSince:
  case Op::ListRandom: return StackEffect{1};
  case Op::Random:
  case Op::Shuffle:
  case Op::ListFromInt: return StackEffect{2};
  case Op::ListRange: return StackEffect{3};
  case Op::External: return StackEffect{program.externals[instruction.a].arguments};
  case Op::Call:
    if (callee_of(program, address) == none) return std::nullopt;
    return StackEffect{program.parameter_count(callee_of(program, address))};
  default: return std::nullopt;
  }
}

bool ends_expression(const story::Program& program, Address address) {
  const Op op = program.code[address].op;
  return is_decision(program, address) || story::is_output(op) || op == Op::Pop || op == Op::SetGlobal ||
         op == Op::DeclareTemp;
}

}  // namespace

Address consumer_of(const story::Program& program, Address producer) {
  constexpr Address longest_expression = 200;
  std::uint32_t above = 0;
  for (Address address = producer + 1; address < producer + longest_expression; ++address) {
    const std::optional<StackEffect> effect = stack_effect(program, address);
    if (!effect) return above == 0 && ends_expression(program, address) ? address : none;
    if (effect->pops > above) return address;
    above += effect->pushes - effect->pops;
  }
  return none;
}

bool is_comparison(Op op) {
  if (op < Op::Add) return false;
  const story::Operator which = operator_of(op);
  return (which >= story::Operator::Equal && which <= story::Operator::GreaterEqual) || which == story::Operator::Has ||
         which == story::Operator::Hasnt;
}

bool is_assert(const story::Program& program, Address address) {
  const story::Instruction& instruction = program.code[address];
  if (instruction.op == Op::External) {
    const story::External& external = program.externals[instruction.a];
    return external.name == story::assert_function && external.arguments == 2;
  }
  const story::ContainerId callee = instruction.op == Op::Call ? callee_of(program, address) : none;
  return callee != none && program.layout.label(callee) == story::assert_function &&
         program.parameter_count(callee) == 2;
}

bool is_decision(const story::Program& program, Address address) {
  const story::Instruction& instruction = program.code[address];
  if (instruction.op == Op::Choice) return (program.choices[instruction.a].flags & story::ChoicePoint::Condition) != 0;
  return traits_of(instruction.op).control == story::Control::Branch || is_assert(program, address);
}

Address outcome_of(const story::Program& program, Address producer) {
  for (Address address = producer;;) {
    if (is_decision(program, address)) return address;
    const Address next = consumer_of(program, address);
    if (next == none || (program.code[next].op < Op::Add && !is_decision(program, next))) return address;
    address = next;
  }
}

}  // namespace troupe::checker
