#pragma once

#include "compiler/context.hpp"
#include "compiler/syntax.hpp"

namespace troupe::compiler {

/// Folds each deeper run of choices and gathers into a `Weave`, gives each loose end the gather that it runs
/// on to, and reports those that have none and would run out of story.
void weave(Flow& story, Context& context);

}  // namespace troupe::compiler
