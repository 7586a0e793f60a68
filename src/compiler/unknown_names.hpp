#pragma once

#include "compiler/names.hpp"

namespace troupe::compiler {

/// What a name was used as, which decides what it may have been meant to be.
enum class Wanted : std::uint8_t { Place, Function, Value, Variable, ListItem };

/// Reports a name that means nothing from where it is used, with the likeliest cure.
void report_unknown(Path path, Wanted wanted, const FlowNames& from, const Names& names, Reporter& report);

}  // namespace troupe::compiler
