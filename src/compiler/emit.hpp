#pragma once

#include "compiler/context.hpp"
#include "compiler/names.hpp"
#include "compiler/syntax.hpp"
#include "story/tree.hpp"

namespace troupe::compiler {

/// Fills in the tree's containers and lists from a story that is resolved, woven and free of errors.
void emit(const Flow& story, const Names& names, Context& context, story::Tree& tree);

}  // namespace troupe::compiler
