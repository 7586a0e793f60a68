#pragma once

#include "compiler/context.hpp"
#include "compiler/syntax.hpp"
#include "story/tree.hpp"

namespace troupe::compiler {

/// Takes the directives out of one parsed file, and adds what they say to `out`.
/// What is left compiles as if their lines had never been there.
void take_directives(Flow& file, Context& context, story::Directives& out);

}  // namespace troupe::compiler
