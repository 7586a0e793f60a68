#include "house/edition.hpp"

#include <algorithm>
#include <fstream>

#include <troupe/save.hpp>

#include "house/world_plan.hpp"
#include "secrets.hpp"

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

Edition StoryFiles::read() {
  times_.clear();
  // Sleeping flows wait on entries, whose names follow the format too.
  std::string digests = digest(options_.recover_at) + std::to_string(save_format_version);
  const auto note = [&](const std::filesystem::path& path) {
    times_.emplace(path, saved_time(path));
    std::optional<std::string> text = contents(path);
    if (text) digests += digest(*text);
    return text;
  };
  note(options_.story);
  Story story = Story::load(options_.story, {.resolver = note});
  check_story(story, options_);
  return {std::move(story), digest(digests)};
}

bool StoryFiles::edited() const {
  constexpr std::chrono::milliseconds settling{50};
  const auto now = std::filesystem::file_time_type::clock::now();
  return std::ranges::any_of(times_, [&](const auto& file) {
    const auto time = saved_time(file.first);
    return time != file.second && (time < now - settling || time > now);
  });
}

}  // namespace troupe::server
