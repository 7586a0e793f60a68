#include "story/assembler.hpp"

namespace troupe::story {

void Assembler::emit(Op op, std::uint32_t a, std::uint32_t b) {
  if (fuse({op, a, b})) return;
  program_.code.push_back({op, a, b});
  program_.origins.push_back(origin_);
}

const Instruction* Assembler::recent(std::uint32_t back, Op op) const {
  if (here() - fence_ < back) return nullptr;
  const Instruction& instruction = program_.code[here() - back];
  return instruction.op == op ? &instruction : nullptr;
}

// A flow never rests inside one of these sequences: none goes on after a newline or a call.
bool Assembler::fuse(Instruction next) {
  if (const auto* text = recent(1, Op::Text)) {
    if (next.op == Op::Newline) return replace(1, {Op::Line, text->a});
    if (next.op == Op::EndString && recent(2, Op::BeginString) != nullptr) return replace(2, {Op::PushString, text->a});
  }
  if (const auto* number = recent(1, Op::PushInt); number != nullptr && next.op >= Op::Add && next.op < Op::Not) {
    return replace(1, {op_with_int(operator_of(next.op)), number->a});
  }
  if (const auto* get = recent(2, Op::GetGlobal); get != nullptr && next.op == Op::SetGlobal && get->a == next.a) {
    if (const auto* add = recent(1, Op::AddInt)) return replace(2, {Op::AddToGlobal, next.a, add->a});
    if (const auto* take = recent(1, Op::SubtractInt)) return replace(2, {Op::TakeFromGlobal, next.a, take->a});
  }
  if (next.op == Op::TunnelOnward && recent(1, Op::PushVoid) != nullptr) return replace(1, {Op::TunnelReturn});
  if (next.op == Op::JumpIf) {
    const auto* test = recent(1, Op::EqualInt);
    if (test != nullptr && recent(2, Op::Duplicate) != nullptr) return replace(2, {Op::JumpIfCase, next.a, test->a});
  }
  return false;
}

bool Assembler::replace(std::uint32_t count, Instruction fused) {
  program_.code.resize(here() - count + 1);
  program_.origins.resize(here());
  program_.code.back() = fused;
  program_.origins.back() = origin_;
  return true;
}

void Assembler::shorten_jumps() {
  constexpr int longest_chain = 8;  // Jumps can form a loop.
  for (Instruction& instruction : program_.code) {
    const Control control = traits_of(instruction.op).control;
    if (control != Control::Jump && control != Control::Branch && control != Control::Call) continue;
    for (int hop = 0; hop < longest_chain && program_.code[instruction.a].op == Op::Jump; ++hop) {
      instruction.a = program_.code[instruction.a].a;
    }
  }
}

}  // namespace troupe::story
