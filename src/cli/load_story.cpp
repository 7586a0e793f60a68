#include "load_story.hpp"

#include "terminal.hpp"

namespace troupe::cli {

void print_diagnostics(const std::vector<Diagnostic>& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) write_error(to_string(diagnostic));
}

Story load_story(const std::filesystem::path& path) {
  try {
    Story story = Story::load(path);
    print_diagnostics(story.warnings());
    return story;
  } catch (const CompileError& error) {
    std::vector<Diagnostic> warnings = error.diagnostics();
    std::erase_if(warnings, [](const Diagnostic& found) { return found.severity != Severity::Warning; });
    print_diagnostics(warnings);
    throw;
  }
}

}  // namespace troupe::cli
