#pragma once

// The commands' use of `troupe::locale`. A build without that has no_locale/ in place of locale/.

#include <filesystem>
#include <string>
#include <vector>

#include <troupe/story.hpp>

namespace troupe::cli {

struct StringsCommand {
  std::filesystem::path story;
  std::filesystem::path output;
  std::filesystem::path from;
  std::filesystem::path script;
  std::string language;
  std::string source_language;
  bool pseudo = false;
  bool check = false;
};

/// Runs `troupe strings`, and gives its exit status.
int strings(const StringsCommand& command);

/// A story, and the language to play it in.
struct StoryInLanguage {
  Story story;
  std::string language;
};

/// Translates a story with the files of `--locale`, if there are any.
StoryInLanguage with_locales(Story story, const std::vector<std::filesystem::path>& files);

}  // namespace troupe::cli
