#pragma once

#include <string>

#include "story/program.hpp"

namespace troupe::story {

/// The bytecode as text: a heading for each knot and stitch, and a line for each instruction.
std::string disassemble(const Program& program);

}  // namespace troupe::story
