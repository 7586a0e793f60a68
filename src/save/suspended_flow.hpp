#pragma once

#include <functional>

#include "save/translator.hpp"
#include "vm/rehearsal.hpp"

namespace troupe::save {

/// What reading a flow's place found, beside what its report says.
struct PlaceFindings {
  bool new_offer = false;  ///< The same index would now pick something else, or something that reads otherwise.
  bool lossy = false;      ///< A temporary, or an item in one, has no place in the story.
  std::vector<std::string> missing_items;
};

/// Reads a `SuspendedFlow` into a flow whose `status` is set, and checks that the machine can run from there.
/// `rehearsal` is asked for only if the story was edited. Throws `Lost` if the story no longer has the place.
PlaceFindings read_suspended_flow(Translator& translator, const Field& suspended, vm::FlowState& flow,
                                  FlowReport& report, const std::function<vm::Rehearsal&()>& rehearsal);

Status read_status(const Field& saved);
vm::Transcript read_transcript(const Field& said);

}  // namespace troupe::save
