#pragma once

#include <filesystem>
#include <string_view>

#include <fmt/core.h>

#include <troupe/error.hpp>

namespace troupe::cli {

/// Throws `Io` unless a file could have this path. `action` is what would fail, such as "save to".
inline void check_output_path(const std::filesystem::path& file, std::string_view action) {
  if (!file.empty() && is_directory(absolute(file).parent_path()) && !is_directory(file)) return;
  throw Error(ErrorCode::Io, fmt::format("cannot {} '{}'; name a file in a folder that exists", action, file.string()));
}

}  // namespace troupe::cli
