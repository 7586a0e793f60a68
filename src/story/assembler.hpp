#pragma once

#include <cstdint>
#include <vector>

#include "story/program.hpp"

namespace troupe::story {

/// Appends instructions to a program, fusing common sequences as they arrive.
class Assembler {
public:
  explicit Assembler(Program& program) : program_(program) {}

  [[nodiscard]] Address here() const { return static_cast<Address>(program_.code.size()); }

  /// The instructions that follow come from this spot.
  void come_from(std::uint32_t spot) { origin_ = spot; }

  /// Something jumps here, so what follows must not fuse with what came before.
  Address label() { return fence_ = here(); }

  void emit(Op op, std::uint32_t a = 0, std::uint32_t b = 0);

  /// Points the operands of every jump at its final destination, past any jumps that it lands on.
  void shorten_jumps();

private:
  /// The `back`th instruction from the end, if it may still fuse and is an `op`.
  [[nodiscard]] const Instruction* recent(std::uint32_t back, Op op) const;
  bool fuse(Instruction next);
  bool replace(std::uint32_t count, Instruction fused);

  Program& program_;
  Address fence_ = 0;
  std::uint32_t origin_ = 0;
};

}  // namespace troupe::story
