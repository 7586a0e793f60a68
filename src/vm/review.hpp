#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "vm/context_view.hpp"
#include "vm/flow_state.hpp"
#include "vm/rehearsal.hpp"
#include "vm/step_state.hpp"

namespace troupe::vm {

/// Gives a guard that is being worked out again what it read the first time, apart from what others have changed.
class GuardReplay final : public ReadObserver {
public:
  /// `afresh` has it read Local cells as they are too.
  void begin(std::span<const GuardInput> inputs, bool afresh) {
    afresh_ = afresh;
    inputs_ = answers_ = inputs;
    cells_read.clear();
  }
  const Value* on_read(Cell cell, const Value& value) override;
  /// Null if the binding is to be asked, or the number drawn, again.
  [[nodiscard]] const Value* next_answer() const;
  void pass_answer();

  CellSet cells_read;

private:
  bool afresh_ = false;
  std::span<const GuardInput> inputs_;
  std::span<const GuardInput> answers_;  // Those that are yet to come.
};

/// How far a machine has got in working out which of a flow's choices would still be offered.
struct Review {
  enum class Run : std::uint8_t {
    Guard,   ///< It is working out one guard of the log.
    Onward,  ///< That came out otherwise, so it is following the story from there.
  };

  /// A guard that has sent the story another way, from which it has not come back.
  struct Parting {
    std::size_t guard = none;
    std::size_t choices = 0;  ///< How many came before it.
    std::vector<Value> results = {};
    SharedStack stack = {};
    std::size_t thread_choices = 0;  ///< How many there were when its thread ended.
    bool branched = false;           ///< It is a condition, and not just a value that a later one may read.
    bool leads_on = false;           ///< The other way has more to it than choices, and does not just run out.
  };

  const FlowState* place = nullptr;
  Output::Extent said = {};  ///< Before it began.
  Run run = Run::Guard;
  std::vector<PendingChoice> offered = {};  ///< Those that the log speaks of.
  std::size_t next_choice = 0;
  std::size_t next_guard = 0;
  std::size_t matched = none;    ///< The guard of the log that the running one is.
  std::size_t run_from = none;   ///< The one that the run began at.
  std::size_t new_threads = 0;   ///< How many of the run's innermost threads the log does not have.
  int slices = 0;                ///< Of the run.
  bool found_choice = false;     ///< The run has passed one that the log does not have.
  bool same_temporaries = true;  ///< The running guard began with those that the log has.
  bool anything_differs = false;
  std::size_t guesses_before = 0;  ///< Those that the run had made when the running guard began.
  Parting parting = {};            ///< Of the run.
  Parting last_parting = {};
  GuardReplay replay = {};
  RehearsalNotes notes = {};
};

}  // namespace troupe::vm
