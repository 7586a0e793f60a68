#include "c/story_reader.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace troupe::c {

StoryReader::StoryReader(const troupe_story_options* given) : given_(struct_in(given, "options")) {
  options.count_all_visits = given_.count_all_visits != 0;
  if (given_.most_bytes != 0) options.limits.file_bytes = given_.most_bytes;
  if (given_.most_nesting != 0) options.limits.nesting = given_.most_nesting;
  if (has_host_files()) options.resolver = [this](const auto& path) { return read_file(path); };
}

std::filesystem::path StoryReader::path_in(const char* path, const char* name) const {
  std::string text(text_in(path, name));
  if (has_host_files()) std::ranges::replace(text, '\\', '/');
  return c::path_in(text.c_str(), name);
}

std::string StoryReader::host_file(const std::filesystem::path& path) const {
  std::optional<std::string> bytes = read_file(path);
  if (!bytes) refuse(fmt::format("read_file has no '{}'; check the path", path.string()), TROUPE_IO);
  if (bytes->size() > options.limits.file_bytes) {
    refuse(fmt::format("'{}' has over {} bytes; raise most_bytes", path.string(), options.limits.file_bytes),
           TROUPE_LIMIT);
  }
  return std::move(*bytes);
}

void StoryReader::tell(const std::vector<Diagnostic>& diagnostics) const {
  if (given_.on_diagnostic == nullptr) return;
  for (const Diagnostic& found : diagnostics) {
    const std::string text = to_string(found);
    const troupe_diagnostic told{.severity = static_cast<std::int32_t>(found.severity),
                                 .line = found.line,
                                 .column = found.column,
                                 .file = found.file.c_str(),
                                 .message = found.message.c_str(),
                                 .text = text.c_str()};
    given_.on_diagnostic(given_.user, &told);
  }
}

std::optional<std::string> StoryReader::read_file(const std::filesystem::path& path) const {
  Value bytes;
  call_back([&] { return given_.read_file(given_.user, path.string().c_str(), view<troupe_value>(bytes)); });
  if (bytes.is<Null>()) return std::nullopt;
  return std::move(bytes).as<std::string>();
}

}  // namespace troupe::c
