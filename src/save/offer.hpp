#pragma once

// After an edit, a flow's offer is gathered again from the new story: new wording, new guards and new siblings. The
// state has moved on since the offer was first gathered, if only by the flow's own later statements. So a choice whose
// guards the edit left alone stays as it was, on offer or not, and only what the edit touched is worked out again.

#include <functional>
#include <vector>

#include "save/places.hpp"
#include "vm/rehearsal.hpp"

namespace troupe::save {

/// A choice of a save, in the story that is loading it.
struct SavedChoiceNow {
  vm::PendingChoice choice;
  Places::Match match;
  bool in_thread = false;
  Places::Match fork;  ///< Of that thread, if it is still there.
};

struct Regathering {
  const Identities& identities;
  const align::Alignment& alignment;
  vm::Rehearsal& rehearsal;
  /// The stack of the flow that forked for a choice.
  std::function<vm::SharedStack(const SavedChoiceNow&)> stack_at_fork;
  /// The flow has stopped at its offer, and is not still gathering it.
  bool complete;
};

std::vector<vm::PendingChoice> gather_again(const Regathering& how, std::vector<SavedChoiceNow> saved);

}  // namespace troupe::save
