#pragma once

// Has CLI11 read each path as UTF-8, which is what `main` makes of the arguments.

#include <filesystem>
#include <optional>
#include <string>

#include <CLI/CLI.hpp>

#include <troupe/detail/utf8_path.hpp>

template <>
inline bool CLI::detail::lexical_cast(const std::string& input, std::filesystem::path& output) {
  output = troupe::detail::utf8_path(input);
  return true;
}

template <>
inline bool CLI::detail::lexical_cast(const std::string& input, std::optional<std::filesystem::path>& output) {
  output = troupe::detail::utf8_path(input);
  return true;
}
