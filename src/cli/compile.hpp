#pragma once

#include <filesystem>

namespace troupe::cli {

struct CompileCommand {
  std::filesystem::path story;
  std::filesystem::path output;  ///< Empty to only check, and "-" for standard output.
  bool count_all_visits = false;
  bool disassemble = false;  ///< Write the bytecode in place of the JSON, by default to standard output.
};

/// Runs `troupe compile`, and gives its exit status.
int compile(const CompileCommand& command);

}  // namespace troupe::cli
