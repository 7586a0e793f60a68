#pragma once

// What a host can do to a world, and what the checker learns from it.

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include <troupe/check.hpp>

#include "check/coverage.hpp"

namespace troupe::checker {

/// A `ReplayStep`, in 16 bytes.
struct Move {
  using Kind = ReplayStep::Kind;

  Kind kind = Kind::Advance;
  std::uint8_t flow = 0;
  std::uint16_t index = 0;
  std::uint32_t site = none;   ///< Of the choice. It finds the same one in a play that has gone a little otherwise.
  std::uint64_t argument = 0;  ///< A wait's nanoseconds; or else a `StubAnswers::Code`.
};

struct Play {
  std::int32_t seed = 1;
  std::vector<Move> moves = {};
};

/// Faults that have the same one are one finding.
struct Cause {
  enum class Kind : std::uint8_t { Error, Assertion, StoryAssertion, Trap, Sleep };

  [[nodiscard]] bool is_trap() const { return kind == Kind::Trap || kind == Kind::Sleep; }
  auto operator<=>(const Cause&) const = default;

  Kind kind = Kind::Error;
  Address at = none;         ///< `none` for an assertion that no write has broken.
  std::uint32_t number = 0;  ///< Of the assertion; or for a trap, the first flow that starts as its own does.
};

struct Fault {
  Cause cause;
  std::uint32_t flow = 0;
  std::string message = {};       ///< A trap's is made when it is confirmed.
  std::uint32_t overflow = none;  ///< A global whose overflow may yet end the trap.
};

/// A reason why a step may have had other results than those that are tried.
enum Doubt : std::uint8_t {
  Seeds = 1,        ///< It drew a number that matters, from the host's seed.
  Timing = 2,       ///< It could tell a time between those that the clock stops at.
  HostState = 4,    ///< It may have changed the host's own state.
  ManyAnswers = 8,  ///< Its stubs or forced draws have too many ways to go, or it has too many choices.
  NoAnswer = 16,    ///< It called an external that nothing answers.
  CutShort = 32,    ///< It ran for so long that it was stopped.
};

/// What a step has added to a variable that was already past the numbers that it is compared with.
struct Growth {
  std::uint32_t global = 0;
  std::uint64_t amount = 0;
};

struct Outcome {
  void clear() {
    faults.clear();
    nearer.clear();
    growth.clear();
    doubts = 0;
    new_code = woke = drew = false;
    ending = none;
  }

  std::vector<Fault> faults;
  std::vector<Goal> nearer;  ///< Those that no step has come so near to, and none has met.
  std::vector<Growth> growth;
  unsigned doubts = 0;
  bool new_code = false;  ///< It ran a block, or met a goal, for the first time.
  bool woke = false;      ///< False if a flow only slept on.
  bool drew = false;      ///< It drew a number that matters, from any seed.
  Address ending = none;  ///< Where the flow ended, if it did.
};

}  // namespace troupe::checker
