#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "vm/rules.hpp"

namespace troupe::checker {

using story::Address;
using story::none;
using story::Op;

/// A program's basic blocks and the ways between them. Wherever a flow can go on from, a block starts.
class ControlFlow {
public:
  using Block = std::uint32_t;
  using Edges = boost::container::small_vector<std::uint32_t, 2>;

  /// If `host_gives_targets`, a divert through a variable may go to anything that has a name.
  ControlFlow(const vm::Rules& rules, bool host_gives_targets);

  /// The last block is `anywhere`.
  [[nodiscard]] Block size() const { return anywhere() + 1; }
  /// It has no code, and leads to each of the `targets`.
  [[nodiscard]] Block anywhere() const { return static_cast<Block>(starts_.size() - 2); }
  [[nodiscard]] Block block_at(Address address) const { return blocks_[address]; }
  [[nodiscard]] Address begin(Block block) const { return starts_[block]; }
  [[nodiscard]] Address end(Block block) const { return starts_[block + 1]; }
  /// What may run next, or later by a pick. The end of a frame or thread has none, since its start leads to both.
  [[nodiscard]] const Edges& successors(Block block) const { return successors_[block]; }
  /// The containers that a value may name.
  [[nodiscard]] const std::vector<story::ContainerId>& targets() const { return targets_; }

  /// By block, whether the story's own diverts, choices, calls and divert targets lead there from these addresses.
  [[nodiscard]] std::vector<bool> reachable_from(std::span<const Address> roots) const;

  /// Calls `visit` with each address that `successors` has for an instruction, other than through `anywhere`.
  void for_each_successor(Address address, const auto& visit) const {
    const story::Instruction& instruction = program.code[address];
    switch (traits_of(instruction.op).control) {
    case story::Control::Next: break;
    case story::Control::Jump: return visit(instruction.a);
    case story::Control::Branch:
    case story::Control::Call:
    case story::Control::Later: visit(instruction.a); break;
    case story::Control::Offer: visit(picked(instruction)); break;
    case story::Control::External:
      if (links[instruction.a] == vm::Link::Fallback && instruction.b != none) visit(instruction.b);
      break;
    case story::Control::Anywhere:
      if (instruction.op == Op::Indirect && instruction.a != static_cast<std::uint32_t>(story::Divert::Kind::Goto))
        break;
      return;
    case story::Control::Leave: return;
    }
    visit(address + 1);
  }

  /// Whether an instruction goes to, or calls, what a value names.
  [[nodiscard]] bool goes_anywhere(const story::Instruction& instruction) const;
  /// Where the pick of a `Choice` goes.
  [[nodiscard]] Address picked(const story::Instruction& choice) const {
    return choice.b != none ? choice.b : program.choices[choice.a].target;
  }
  /// Whether an instruction pushes a target only to ask for its count.
  [[nodiscard]] bool only_counts(Address push) const {
    return program.code[push].op == Op::PushTarget &&
           (program.code[push + 1].op == Op::ReadCount || program.code[push + 1].op == Op::TurnsSince);
  }

  const story::Program& program;
  const std::vector<vm::Link> links;

private:
  void find_blocks();
  void find_targets(bool host_gives_targets);

  std::vector<Address> starts_;  // By block, and then the end of the code.
  std::vector<Block> blocks_;    // By address.
  std::vector<Edges> successors_;
  std::vector<story::ContainerId> targets_;
};

}  // namespace troupe::checker
