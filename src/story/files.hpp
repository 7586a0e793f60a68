#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <troupe/error.hpp>
#include <troupe/limits.hpp>

namespace troupe::story {

/// The bytes of a file. Throws `Io`, or `Limit` without reading a file that is too large.
std::string read_file(const std::filesystem::path& path, const LoadLimits& limits);

/// Throws `Limit` if `what` is too large.
void check_size(std::string_view what, std::size_t size, const LoadLimits& limits);

}  // namespace troupe::story
