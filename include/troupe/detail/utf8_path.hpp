#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace troupe::detail {

/// On Windows, a path that is made from `char`s takes them for the ANSI code page.
inline std::filesystem::path utf8_path(std::string_view text) { return std::u8string(text.begin(), text.end()); }

}  // namespace troupe::detail
