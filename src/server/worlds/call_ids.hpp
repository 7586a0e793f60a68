#pragma once

// The lasting id of an async call. A waiting flow's save has it, so it goes wherever that state goes: into an export,
// or aside for a rollback.

#include <string>
#include <string_view>

#include "store/rows.hpp"

namespace troupe::server {

std::string make_call_id();

/// With no id, the save comes back as it is.
std::string with_call_id(std::string save, std::string_view id);

/// Empty if it has none.
std::string call_id_in(std::string_view save);

/// For a turn that ends with a call. One that was stored by schema 1 has no id, and is named by its flow and number.
std::string call_id_of(FlowNumber flow, const StoredTurn& turn);

}  // namespace troupe::server
