#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "options.hpp"
#include "stories/version.hpp"

namespace troupe::server {

/// The file that the server was given, with its includes and translations, as they were when last read.
class StoryFile {
public:
  explicit StoryFile(const Options& options) : options_(options) {}

  /// With the settings of the server's flags. Throws as `Story::load` and `StoryVersion::compile` do.
  StoryVersion read();
  /// Whether one has been saved since then, and long enough ago for the editor to have finished.
  [[nodiscard]] bool edited() const;
  /// The main file and its includes by their paths from its folder, as far as they were read, even if that failed.
  [[nodiscard]] const std::map<std::string, std::string>& texts() const { return texts_; }

private:
  const Options& options_;
  std::map<std::filesystem::path, std::filesystem::file_time_type> times_;
  std::map<std::string, std::string> texts_;
};

}  // namespace troupe::server
