#pragma once

#include <filesystem>
#include <string_view>

#include <troupe/story.hpp>

namespace troupe::detail {

/// As `Story::load`, for a file that has been read already.
Story story_of_file(std::string_view bytes, const std::filesystem::path& path, const CompileOptions& options);

}  // namespace troupe::detail
