#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "check/sandbox.hpp"

namespace troupe::checker {

/// Hashes a sandbox's state.
class Fingerprinter {
public:
  explicit Fingerprinter(const Sandbox& sandbox);

  /// Of all that the story can still read. States that share it have the same futures.
  std::uint64_t whole();
  /// Of only where the flows are, and what some slots hold.
  std::uint64_t projected(std::span<const Slot> slots);
  /// Whether the last hash took in a slot's number, as one of those past its limit.
  [[nodiscard]] bool has_rounded(Slot slot) const { return std::ranges::count(rounded_, slot) > 0; }

private:
  std::uint64_t of_flow();
  void find_live(const vm::FlowState& state);
  std::uint64_t of_guards(const vm::FlowState& state);
  std::uint64_t of_stack(const vm::SharedStack& stack);
  std::uint64_t of_cell(vm::Cell cell);
  std::uint64_t of_reduced(Slot slot, const vm::Value& value);
  std::uint64_t of_value(const vm::Value& value);
  [[nodiscard]] std::uint64_t of_types(const vm::State& state) const;

  const Sandbox& sandbox_;
  const Model& model_;
  bool raw_turns_ = false;  // A flow reads, by its own count of turns, the stamps that others make by theirs.
  std::uint32_t flow_ = 0;
  Liveness::Set live_;
  std::vector<vm::Token> tokens_;  // In the order met.
  std::vector<Slot> rounded_;
};

}  // namespace troupe::checker
