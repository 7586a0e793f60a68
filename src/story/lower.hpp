#pragma once

#include "story/program.hpp"

namespace troupe::story {

/// Fills in everything in a program that follows from its tree, layout and lists.
void lower(Program& program);

}  // namespace troupe::story
