#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>

namespace troupe::cli {

/// The columns of the terminal that `stream` writes to, or 0 if it is not a terminal.
std::size_t terminal_width(std::FILE* stream);

/// The text with U+FFFD for each control character but tab and newline, so that it cannot drive a terminal.
std::string harmless(std::string_view text);

/// Breaks the text at spaces to fit `width` columns, or leaves it whole if that is 0. It starts after `lead`,
/// and its later lines are indented as far.
std::string wrapped(std::string_view lead, std::string_view text, std::size_t width);

/// Writes to standard output at once. Throws `Io` if that fails.
void write_out(std::string_view text);

/// Writes a harmless line to standard error. A failure is ignored, since there is nowhere left to tell of it.
void write_error(std::string_view line);

}  // namespace troupe::cli
