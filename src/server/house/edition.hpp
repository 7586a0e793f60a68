#pragma once

#include <filesystem>
#include <map>
#include <string>

#include <troupe/story.hpp>

#include "options.hpp"

namespace troupe::server {

/// A story that the options fit.
struct Edition {
  Story story;
  std::string digest;  ///< Of its files, and of the options that decide how a stored flow goes on.
};

/// The story's files, as they were when last read.
class StoryFiles {
public:
  explicit StoryFiles(const Options& options) : options_(options) {}

  /// Throws as `Story::load` and `check_story` do.
  Edition read();
  /// Whether one has been saved since then, and long enough ago for the editor to have finished.
  [[nodiscard]] bool edited() const;

private:
  const Options& options_;
  std::map<std::filesystem::path, std::filesystem::file_time_type> times_;
};

}  // namespace troupe::server
