#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "check/runner.hpp"

namespace troupe::checker {

/// Looks for what lies too deep for a sweep of every state, as a fuzzer does. It goes on from the corpus's states in
/// several ways. Each gets a fixed share of the steps, beside those in which it runs new code.
class Explorer {
public:
  Explorer(Runner& runner, std::uint64_t seed) : runner_(runner), sandbox_(runner.sandbox), dice_(seed) {}

  /// Follows one lead for a while. Returns the steps that this took, or 0 if it ran new code.
  std::uint64_t explore();

private:
  enum Tactic : std::uint8_t { PlayThrough, Walk, Mutate, Project, Reseed, SeekTrap, Tactics };

  Tactic next_tactic();
  void go_to(const Waypoint* waypoint, bool may_go_back);
  void play_through();
  void walk(std::size_t steps);
  /// Makes a move like one of another play's, or else any. Returns false if there is none.
  bool follow(Move move);
  void mutate(const Play& original);
  void reseed(const Play& original);
  void project(Goal goal);
  std::vector<std::vector<Slot>> slots_for(Goal goal);
  void seek_trap();
  [[nodiscard]] std::size_t room() const;

  Runner& runner_;
  Sandbox& sandbox_;
  Dice dice_;
  Play play_;  // To the sandbox's state.
  std::array<std::uint64_t, Tactics> spent_{};
};

}  // namespace troupe::checker
