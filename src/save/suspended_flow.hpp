#pragma once

#include "save/translator.hpp"

namespace troupe::save {

/// Reads a `SuspendedFlow` into a flow whose `status` is set, and checks that the machine can run from
/// there. Throws `Lost` if the story no longer has the place.
void read_suspended_flow(Translator& translator, const Field& suspended, vm::FlowState& flow, FlowReport& report);

Status read_status(const Field& saved);
vm::Transcript read_transcript(const Field& said);

}  // namespace troupe::save
