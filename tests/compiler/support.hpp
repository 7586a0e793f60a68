#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <troupe/compile.hpp>

namespace troupe::test {

using Files = std::map<std::string, std::string>;

/// Options whose includes come from these files, and never from the disk.
inline CompileOptions with_files(Files files) {
  return {.resolver = [files = std::move(files)](const std::filesystem::path& path) {
    const auto found = files.find(path.generic_string());
    return found == files.end() ? std::nullopt : std::optional(found->second);
  }};
}

inline std::string json_of(std::string_view source, const CompileOptions& options = with_files({})) {
  return compile_text(source, "main.ink", options).json;
}

/// All that the compiler says, whether or not the source compiles.
inline std::vector<Diagnostic> diagnostics_of(std::string_view source, const CompileOptions& options = with_files({})) {
  try {
    return compile_text(source, "main.ink", options).warnings;
  } catch (const CompileError& error) {
    return error.diagnostics();
  }
}

/// The same, as the command prints it.
inline std::string report_of(std::string_view source, const CompileOptions& options = with_files({})) {
  std::string report;
  for (const Diagnostic& diagnostic : diagnostics_of(source, options)) report += to_string(diagnostic) + '\n';
  return report;
}

inline std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

}  // namespace troupe::test
