#pragma once

// What the commands need of the operating system's standard streams and signals. posix/ and windows/ each define it.

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <optional>
#include <span>
#include <string_view>

namespace troupe::cli {

/// Makes the standard streams carry bytes as they are, and makes a write that cannot be done fail and not end the
/// process.
void prepare_streams();

bool is_terminal(std::FILE* stream);

/// The columns of a terminal, or 0 if it does not say.
std::size_t terminal_columns(std::FILE* terminal);

/// Writes UTF-8 at once. Returns whether it could, and sets `errno` if not.
bool write_text(std::FILE* stream, std::string_view text);

/// From now on, Ctrl-C, a request to terminate and a closed terminal set `stop_requested`, and end a wait below.
void catch_stop_requests();
bool stop_requested();

/// Waits for standard input, and reads some. Gives how much, which is 0 at its end; or nothing, if interrupted.
std::optional<std::size_t> read_input(std::span<char> block);

void sleep_unless_stopped(std::chrono::nanoseconds time);

}  // namespace troupe::cli
