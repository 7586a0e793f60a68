#include "stories/story_file.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>

namespace troupe::server {
namespace {

std::filesystem::file_time_type saved_time(const std::filesystem::path& path) {
  std::error_code missing;
  return last_write_time(path, missing);
}

/// Nothing unless it is a file that a story could be.
std::optional<std::string> contents(const std::filesystem::path& path) {
  std::error_code missing;
  if (file_size(path, missing) > LoadLimits().file_bytes || missing) return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  return std::string(std::istreambuf_iterator<char>(file), {});
}

}  // namespace

StoryVersion StoryFile::read() {
  times_.clear();
  texts_.clear();
  // The story knows its files only by their paths from its own folder, so no message of it shows the server's.
  const auto read_beside = [&](const std::filesystem::path& name) {
    const std::filesystem::path path = options_.story.parent_path() / name;
    times_.emplace(path, saved_time(path));
    std::optional<std::string> read = contents(path);
    if (read) texts_.emplace(name.generic_string(), *read);
    return read;
  };
  Bundle bundle{.main = options_.story.filename().string(), .settings = Settings::from(options_)};
  std::optional<std::string> text = read_beside(bundle.main);
  if (!text) {
    std::ignore = Story::load(options_.story);  // It says why.
    throw Error(ErrorCode::Io, fmt::format("{} is not a regular file; name one that is", options_.story.string()));
  }
  bundle.files.emplace(bundle.main, std::move(*text));
  for (const std::filesystem::path& locale : options_.locales) {
    const std::filesystem::path name = proximate(locale, absolute(options_.story).parent_path());
    times_.emplace(locale, saved_time(locale));
    text = contents(locale);
    if (!text) throw Error(ErrorCode::Io, fmt::format("cannot read {}; check --locale", name.generic_string()));
    bundle.translations.emplace(name.generic_string(), std::move(*text));
  }
  return StoryVersion::compile(std::move(bundle), read_beside);
}

bool StoryFile::edited() const {
  constexpr std::chrono::milliseconds settling{50};
  const auto now = std::filesystem::file_time_type::clock::now();
  return std::ranges::any_of(times_, [&](const auto& file) {
    const auto time = saved_time(file.first);
    return time != file.second && (time < now - settling || time > now);
  });
}

}  // namespace troupe::server
