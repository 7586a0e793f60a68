#pragma once

#include <filesystem>
#include <vector>

#include <troupe/story.hpp>

namespace troupe::cli {

void print_diagnostics(const std::vector<Diagnostic>& diagnostics);

/// Loads a story, and prints the compiler's warnings. It does so for source with errors too, since a warning may name
/// their cause.
Story load_story(const std::filesystem::path& path);

}  // namespace troupe::cli
