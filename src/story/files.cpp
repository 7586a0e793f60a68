#include "story/files.hpp"

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <fmt/core.h>

namespace troupe::story {

void check_size(std::string_view what, std::size_t size, const LoadLimits& limits) {
  if (size > limits.file_bytes) {
    throw Error(ErrorCode::Limit, fmt::format("{} is larger than the limit of {} bytes; raise LoadLimits::file_bytes",
                                              what, limits.file_bytes));
  }
}

std::string read_file(const std::filesystem::path& path, const LoadLimits& limits) {
  // A pipe has no size, so the limit is checked again while reading.
  std::error_code no_size;
  const auto size = std::filesystem::file_size(path, no_size);
  if (!no_size) check_size(path.string(), size, limits);
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  bytes.reserve(no_size ? 0 : size);
  std::array<char, 1 << 16> block;
  while (file.read(block.data(), block.size()) || file.gcount() > 0) {
    bytes.append(block.data(), static_cast<std::size_t>(file.gcount()));
    check_size(path.string(), bytes.size(), limits);
  }
  if (!file.eof()) {
    throw Error(ErrorCode::Io,
                fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(errno)));
  }
  return bytes;
}

}  // namespace troupe::story
