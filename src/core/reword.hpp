#pragma once

#include <string>
#include <vector>

#include "core/setup.hpp"
#include "vm/flow_state.hpp"

namespace troupe::detail {

/// `FlowChange::notes`, for a flow of a translated story.
std::vector<std::string> lasting_notes(const Setup& setup, const vm::FlowState& flow);

}  // namespace troupe::detail
