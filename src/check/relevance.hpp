#pragma once

#include <cstdint>
#include <vector>

#include "check/control_flow.hpp"

namespace troupe::checker {

/// A cell; or, after those, the name of a temporary.
using Slot = std::uint32_t;

/// Which reads can change the way that a story goes, and how much of each value they can tell. Two states that differ
/// only in the rest lead to the same lines, faults and endings, and so count as one.
///
/// A value that is only printed does not matter, though its type does. A count that is only compared with constants
/// matters up to the greatest of them. So does a variable that only grows, until it overflows: see overflow.hpp.
class Relevance {
public:
  /// How finely a slot's values must be told apart.
  struct Need {
    /// Numbers above this are all told apart, since a few more additions may overflow them.
    static constexpr std::int32_t largest = INT32_MAX / 2;

    /// Whether it is past the limit, and so stands for others too.
    [[nodiscard]] bool rounds(std::int32_t number) const { return !exact && number > limit; }
    /// One number for all those that are alike.
    [[nodiscard]] std::int32_t reduce(std::int32_t number) const {
      if (!rounds(number) || number > largest) return number;
      return static_cast<std::int32_t>(limit + 1 + (std::int64_t{number} - limit - 1) % period);
    }

    bool matters = false;
    bool exact = false;
    std::int32_t limit = 0;  ///< Above this, only the remainder by `period` can be told.
    std::int32_t period = 1;
  };

  /// A read that matters. One of a count that only the run can name has `none` for its slot.
  struct Read {
    Address at;
    Slot slot;
  };

  explicit Relevance(const ControlFlow& flow);

  [[nodiscard]] Slot slots() const { return static_cast<Slot>(needs_.size()); }
  [[nodiscard]] Slot counter_slot(std::uint32_t counter) const { return program_.globals.size() + counter; }
  [[nodiscard]] Slot temporary_slot(std::uint32_t name) const { return counter_slot(program_.counter_count) + name; }
  /// The story's random numbers count as one slot.
  [[nodiscard]] Slot random_slot() const { return counter_slot(story::SeedCounter); }

  /// For a turn's stamp, it is of the turns since then.
  [[nodiscard]] const Need& need(Slot slot) const { return needs_[slot]; }
  [[nodiscard]] bool is_stamp(Slot slot) const { return stamps_[slot]; }
  /// Whether a slot only decides what is drawn: the random numbers, and the count of a shuffle's visits.
  [[nodiscard]] bool is_luck(Slot slot) const { return luck_[slot]; }
  /// By address.
  [[nodiscard]] const std::vector<Read>& reads() const { return reads_; }
  /// Those from one address up to another.
  [[nodiscard]] std::span<const Read> reads_in(Address begin, Address end) const;
  /// The counts that a read with no slot may be of.
  [[nodiscard]] const std::vector<Slot>& unnamed_counts() const { return unnamed_counts_; }

  /// For a shuffle that only picks among words: the instructions that print them.
  [[nodiscard]] std::vector<Address> shuffled_words(Address shuffle) const;

private:
  /// What becomes of the value that an instruction pushes.
  struct Use {
    Need need;
    Slot into = none;  ///< It is stored there, and so matters exactly if that matters at all.
  };

  void find_captured();
  [[nodiscard]] bool only_picks_words(Address shuffle) const;
  [[nodiscard]] Use use_of(Address producer) const;
  [[nodiscard]] Use use_of_number(Address producer, std::int32_t offset) const;
  void note_reads(Address address);
  void note_count_read(Address address);
  void note(Address address, Slot slot, const Use& use);
  void spread();
  void find_luck();

  const ControlFlow& flow_;
  const story::Program& program_;
  std::vector<bool> captured_;  // By address: what it prints may become a value.
  std::vector<Need> needs_;
  std::vector<bool> stamps_;
  std::vector<bool> luck_;
  std::vector<Read> reads_;
  std::vector<std::vector<Read>> stored_in_;  // By slot, until that is known to matter.
  std::vector<Slot> unnamed_counts_;
  Need unnamed_visits_;
  Need unnamed_turns_;
};

}  // namespace troupe::checker
