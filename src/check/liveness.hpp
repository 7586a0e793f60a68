#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "check/relevance.hpp"

namespace troupe::checker {

/// For each block, the slots that the story may yet read from there, before its frame ends. A cell counts only where a
/// read of it matters, and a temporary wherever it is used, since one that is missing is a fault.
class Liveness {
public:
  /// A bit for each slot that can be live. In a huge story neighbours share one, so that the table stays small.
  using Set = std::vector<std::uint64_t>;

  Liveness(const ControlFlow& flow, const Relevance& relevance);

  void clear(Set& set) const { set.assign(words_, 0); }
  void add_block(Set& set, ControlFlow::Block block) const {
    const std::uint64_t* live = live_.data() + block * words_;
    for (std::size_t word = 0; word < words_; ++word) set[word] |= live[word];
  }
  /// A flow must be able to go on from the address.
  void add(Set& set, Address address) const {
    if (address != none) add_block(set, flow_.block_at(address));
  }
  void add_slot(Set& set, Slot slot) const {
    if (bits_[slot] != none) set[bits_[slot] / 64] |= std::uint64_t{1} << (bits_[slot] % 64);
  }
  [[nodiscard]] bool has(const Set& set, Slot slot) const {
    return bits_[slot] != none && (set[bits_[slot] / 64] >> (bits_[slot] % 64) & 1) != 0;
  }

  /// Calls `visit` with each slot in a set.
  void for_each(const Set& set, const auto& visit) const {
    for (std::size_t word = 0; word < words_; ++word) {
      for (std::uint64_t left = set[word]; left != 0; left &= left - 1) {
        const std::size_t first = (word * 64 + static_cast<std::size_t>(std::countr_zero(left))) * sharing_;
        for (std::size_t index = first; index < first + sharing_ && index < slots_.size(); ++index)
          visit(slots_[index]);
      }
    }
  }

private:
  void number_slots();
  [[nodiscard]] Slot overwritten_at(Address address) const;
  /// Turns what is live after a block into what is live before it.
  void pass_back(Set& set, ControlFlow::Block block) const;

  const ControlFlow& flow_;
  const Relevance& relevance_;
  std::vector<Slot> slots_;          // Those that can be live.
  std::vector<std::uint32_t> bits_;  // By slot.
  std::size_t sharing_ = 1;          // Slots to a bit.
  std::size_t words_ = 0;
  Set unnamed_counts_;
  std::vector<std::uint64_t> live_;  // A set for each block.
};

}  // namespace troupe::checker
