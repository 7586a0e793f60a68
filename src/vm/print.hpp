#pragma once

#include <string>
#include <string_view>

#include "vm/script.hpp"
#include "vm/value.hpp"

namespace troupe::vm {

/// The shortest digits that read back as the same float, laid out as .NET does.
std::string float_text(float number);

/// The value as a story prints it. The view is of the value itself if it is a string, else of `scratch`.
std::string_view printed(const Script& script, const Value& value, std::string& scratch);

}  // namespace troupe::vm
