#pragma once

// How each version of CAF learns of Troupe's messages and errors. types_0.17.6.cpp and types_1.1.cpp each define these,
// and `add_message_types`.

#include <optional>

#include <troupe/caf.hpp>

namespace troupe::actors::version {

caf::error to_caf_error(const Error& error);
/// Nothing, unless `to_caf_error` made it.
std::optional<Error> from_caf_error(const caf::error& error);

}  // namespace troupe::actors::version
