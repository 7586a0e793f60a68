#pragma once

// Word processors, web pages and some keyboards put in spaces that look like any other, such as U+00A0. To ink they are
// text, or part of a name.

#include <cstdint>
#include <string>

#include "compiler/diagnostics.hpp"

namespace troupe::compiler {

/// Warns of each line whose meaning such a space changes. Those in text are the writer's own affair.
void warn_of_odd_spaces(const SourceFile& file, std::uint32_t index, Reporter& report);

/// The message with each such space spelled out, and then what to do about it.
std::string with_odd_spaces_shown(std::string message);

}  // namespace troupe::compiler
