#pragma once

// Gathering choices again without playing: nothing is said, set or counted, and no binding with effects is called.
// Whatever the flow did on its way to its offer has happened already, so the state is the one that follows from it.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "vm/flow_state.hpp"
#include "vm/rules.hpp"
#include "vm/version.hpp"

namespace troupe::vm {

class Machine;

/// A loop that waits for a variable to change never ends in a rehearsal, since nothing is set.
inline constexpr int most_rehearsed_slices = 32;

/// How far something that a rehearsal worked out can be trusted. Each is worse than the one before.
enum class Doubt : std::uint8_t {
  None,
  Asked,    ///< It came from the host, or from a shuffle, and may have come out otherwise before.
  Skipped,  ///< It draws a random number or has an effect, which a rehearsal only pretends to.
  Unknown,  ///< It needs an answer that the host could not give.
};

/// A choice point that a rehearsal passed.
struct PassedChoice {
  PendingChoice choice;
  bool stands = false;  ///< Its condition holds, and it is not used up.
  Doubt text = Doubt::None;
  Doubt condition = Doubt::None;
  Doubt way = Doubt::None;  ///< About the statements that led to it.
};

/// What the machine notes while it rehearses.
struct RehearsalNotes {
  struct Guess {
    Doubt doubt;
    bool steers;                     ///< Its result is used, and not just printed.
    std::vector<Address> addresses;  ///< Where it was made, and where each call that led there goes back to.
  };

  std::vector<PassedChoice> passed;
  std::vector<Guess> guesses;  ///< Since the last choice point.
  Doubt way = Doubt::None;     ///< About all the statements so far.
  bool only_one = false;
  bool knows_world = true;
  SharedStack last_stack;  ///< Where it stopped.
};

class Rehearsal {
public:
  /// Answers the pure binding or query that the machine has stopped at; or returns false if it cannot be asked now.
  using AskHost = std::function<bool(Machine&)>;

  /// The rules must outlive it. Without a `world`, whatever depends on one is unknown.
  Rehearsal(const Rules& rules, const State& local, std::shared_ptr<const Version> world, AskHost ask);
  ~Rehearsal();

  /// Works out one choice, after so many others. Nothing if that faults.
  std::optional<PassedChoice> choice(std::uint32_t site, const SharedStack& stack, std::size_t others);
  /// Runs until the flow would stop. Nothing if that faults, or takes too long.
  std::optional<RehearsalNotes> offer(Address start, const SharedStack& stack);
  /// Runs from the declaration of a temporary up to the first choice, and gives what it then holds.
  std::optional<Value> temporary(Address start, const SharedStack& stack, std::uint32_t name);
  /// A save has no notes. This gives a flow's lines and choices those of the variables that translations use.
  void note_variables(FlowState& loaded);

private:
  bool run(Address start, const SharedStack& stack, RehearsalNotes& notes);

  const Rules& rules_;
  bool knows_world_;
  std::shared_ptr<const Version> world_;
  AskHost ask_;
  FlowState flow_;
  std::unique_ptr<Machine> machine_;
};

}  // namespace troupe::vm
