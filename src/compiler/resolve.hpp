#pragma once

#include "compiler/context.hpp"
#include "compiler/names.hpp"
#include "compiler/syntax.hpp"

namespace troupe::compiler {

/// Ties every use of a name to what it means, marks the places whose visits are read, and reports each misuse.
void resolve(Flow& story, const Names& names, Context& context);

}  // namespace troupe::compiler
