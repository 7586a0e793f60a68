#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <troupe/story.hpp>
#include <troupe/troupe.h>

#include "c/arguments.hpp"

namespace troupe::c {

/// Reads and compiles as a `troupe_story_options` says.
class StoryReader {
public:
  explicit StoryReader(const troupe_story_options* given);
  StoryReader(const StoryReader&) = delete;
  StoryReader& operator=(const StoryReader&) = delete;

  [[nodiscard]] bool has_host_files() const { return given_.read_file != nullptr; }
  /// The host's own paths mean the same on every platform, so a backslash in one is a slash.
  [[nodiscard]] std::filesystem::path path_in(const char* path, const char* name) const;
  /// A file that must be there, from the host.
  [[nodiscard]] std::string host_file(const std::filesystem::path& path) const;

  /// Gives what `compile` does, and tells the host of the diagnostics if that fails.
  auto telling_errors(const auto& compile) const {
    try {
      return compile();
    } catch (const CompileError& error) {
      tell(error.diagnostics());
      throw;
    }
  }

  troupe_story* story_from(const auto& compile) const {
    const Story story = telling_errors(compile);
    tell(story.warnings());
    return view<troupe_story>(*new Story(story));
  }

  void tell(const std::vector<Diagnostic>& diagnostics) const;

  CompileOptions options;

private:
  [[nodiscard]] std::optional<std::string> read_file(const std::filesystem::path& path) const;

  troupe_story_options given_;
};

}  // namespace troupe::c
