#include "check/liveness.hpp"

#include <algorithm>
#include <deque>

#include "check/components.hpp"

namespace troupe::checker {

Liveness::Liveness(const ControlFlow& flow, const Relevance& relevance) : flow_(flow), relevance_(relevance) {
  using Block = ControlFlow::Block;
  number_slots();
  live_.resize(flow.size() * words_);
  clear(unnamed_counts_);
  for (const Slot slot : relevance.unnamed_counts()) add_slot(unnamed_counts_, slot);

  std::vector<ControlFlow::Edges> predecessors(flow.size());
  for (Block block = 0; block < flow.size(); ++block) {
    for (const Block next : flow.successors(block)) predecessors[next].push_back(block);
  }
  std::deque<Block> pending;
  for_each_component(
      flow.size(), [&](Block block) -> const auto& { return flow.successors(block); },
      [&](std::span<const Block> members) { pending.insert(pending.end(), members.rbegin(), members.rend()); });
  std::vector<bool> is_pending(flow.size(), true);
  for (Set set; !pending.empty(); pending.pop_front()) {
    const Block block = pending.front();
    is_pending[block] = false;
    clear(set);
    for (const Block next : flow.successors(block)) add_block(set, next);
    pass_back(set, block);
    std::uint64_t* const stored = live_.data() + block * words_;
    if (std::equal(set.begin(), set.end(), stored)) continue;
    std::ranges::copy(set, stored);
    for (const Block before : predecessors[block]) {
      if (!is_pending[before]) pending.push_back(before);
      is_pending[before] = true;
    }
  }
}

void Liveness::number_slots() {
  constexpr std::size_t most_words = std::size_t{1} << 19;
  for (Slot slot = 0; slot < relevance_.slots(); ++slot) {
    if (relevance_.need(slot).matters || slot >= relevance_.temporary_slot(0)) slots_.push_back(slot);
  }
  const std::size_t most_bits = std::max<std::size_t>(most_words / flow_.size(), 1) * 64;
  sharing_ = std::max<std::size_t>((slots_.size() + most_bits - 1) / most_bits, 1);
  words_ = ((slots_.size() + sharing_ - 1) / sharing_ + 63) / 64;
  bits_.resize(relevance_.slots(), none);
  for (std::size_t index = 0; index < slots_.size(); ++index)
    bits_[slots_[index]] = static_cast<std::uint32_t>(index / sharing_);
}

/// The slot whose old value an instruction is sure to lose, or `none`.
Slot Liveness::overwritten_at(Address address) const {
  const story::Program& program = flow_.program;
  const story::Instruction& instruction = program.code[address];
  if (instruction.op != Op::SetGlobal && instruction.op != Op::DeclareTemp) return none;
  const Op before = address > flow_.begin(flow_.block_at(address)) ? program.code[address - 1].op : Op::Jump;
  const bool plain = (before >= Op::PushVoid && before <= Op::PushString) || before == Op::Random;
  // An empty list keeps the origin of the one that it replaces, and a parameter may be given a reference to itself.
  if (!plain && (program.lists.list_count() > 0 || (instruction.op == Op::DeclareTemp && before < Op::Add)))
    return none;
  return instruction.op == Op::SetGlobal ? instruction.a : relevance_.temporary_slot(instruction.a);
}

void Liveness::pass_back(Set& set, ControlFlow::Block block) const {
  const std::span<const Relevance::Read> reads = relevance_.reads_in(flow_.begin(block), flow_.end(block));
  auto read = reads.rbegin();
  for (Address address = flow_.end(block); address-- > flow_.begin(block);) {
    const story::Instruction& instruction = flow_.program.code[address];
    if (const Slot slot = overwritten_at(address); slot != none && sharing_ == 1 && bits_[slot] != none)
      set[bits_[slot] / 64] &= ~(std::uint64_t{1} << (bits_[slot] % 64));
    if (instruction.op == Op::GetTemp || instruction.op == Op::SetTemp)
      add_slot(set, relevance_.temporary_slot(instruction.a));
    for (; read != reads.rend() && read->at == address; ++read) {
      if (read->slot != none) {
        add_slot(set, read->slot);
      } else {
        std::ranges::transform(set, unnamed_counts_, set.begin(), std::bit_or<>());
      }
    }
  }
}

}  // namespace troupe::checker
