#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "story/builtins.hpp"
#include "vm/collections.hpp"
#include "vm/paged_table.hpp"
#include "vm/value.hpp"

namespace troupe::vm {

/// A variable or a counter, numbered together: the program's globals first, then its counters.
using Cell = std::uint32_t;

/// What a load found no place for in the story. Only saves look inside it, but its handles must stay alive.
struct Carried {
  Carried() = default;
  Carried(const Carried&) = delete;
  Carried& operator=(const Carried&) = delete;
  virtual ~Carried() = default;

  /// A flow's place in another version of the story is worth keeping only until the flow takes another step.
  [[nodiscard]] bool has_place(std::uint64_t turn) const { return place_turn == turn; }

  Value handles;  ///< An array of them.
  Value handles_in_place;
  std::optional<std::uint64_t> place_turn;
};

/// The variables and counters of one scope: a world's, or one flow's Local ones.
struct State {
  using Variables = PagedTable<Value, 4>;
  using Counters = PagedTable<std::int32_t, 8>;

  struct Mark {
    std::uint32_t variables = 0;
    std::uint32_t counters = 0;
  };

  struct UndoLog {
    Mark mark() { return {variables.mark(), counters.mark()}; }
    void clear() {
      variables.clear();
      counters.clear();
    }
    [[nodiscard]] std::size_t bytes() const { return variables.bytes() + counters.bytes(); }
    void record(bool on) { variables.recording = counters.recording = on; }

    Variables::UndoLog variables;
    Counters::UndoLog counters;
  };

  [[nodiscard, TROUPE_ALWAYS_INLINE]] const Value& variable(std::uint32_t global,
                                                            std::span<const Value> defaults) const {
    const Value* stored = variables.find(global);
    return stored != nullptr ? *stored : defaults[global];
  }

  [[nodiscard, TROUPE_ALWAYS_INLINE]] std::int32_t counter(std::uint32_t index) const {
    const std::int32_t* stored = counters.find(index);
    return stored != nullptr ? *stored : 0;
  }

  void undo(UndoLog& log, Mark mark) {
    variables.undo(log.variables, mark.variables);
    counters.undo(log.counters, mark.counters);
  }

  /// Calls `visit` with each variable that holds a token. Costs nothing while they are known to hold none.
  void for_each_root(const auto& visit) const {
    if (carried) visit(carried->handles);
    if (std::exchange(variables.vetted, true)) return;
    variables.for_each([&](std::uint32_t, const Value& value) {
      if (!holds_tokens(value)) return;
      variables.vetted = false;
      visit(value);
    });
  }

  Variables variables;
  Counters counters;
  std::shared_ptr<const Carried> carried;
};

/// A cell that a step left with another value. A counter's values are ints.
struct Change {
  Cell cell;
  Value before;
  Value after;
};

/// A world's state, for whoever alone may write it.
struct WorldState {
  /// Makes a step's changes the next commit. `by_flow` is false for the host's own writes, which make
  /// no choice stale. If it runs out of memory, call it again.
  void commit(std::span<const Change> changes, bool by_flow) {
    if (changes.empty()) return;
    if (by_flow) {
      for (const Change& change : changes) stamps.edit(change.cell, {}) = sequence + 1;
      last_flow_write = sequence + 1;
    }
    ++sequence;
  }

  [[nodiscard]] std::uint64_t stamp(Cell cell) const {
    const std::uint64_t* stored = stamps.find(cell);
    return stored != nullptr ? *stored : 0;
  }

  State state;
  PagedTable<std::uint64_t, 8> stamps;  ///< For each cell, the last commit in which a flow changed it.
  std::uint64_t sequence = 0;           ///< Counts commits.
  std::uint64_t last_flow_write = 0;    ///< The greatest stamp.
};

}  // namespace troupe::vm
