#pragma once

#include <troupe/events.hpp>
#include <troupe/troupe.h>

namespace troupe::c {

// Each shows a callback a view of what happened.
void tell(troupe_event_fn callback, void* user, const Event& event);
void tell(troupe_event_fn callback, void* user, const VariableChange& change);

}  // namespace troupe::c
