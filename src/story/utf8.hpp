#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace troupe::story {

std::string_view without_byte_order_mark(std::string_view text);

/// The code point that text starts with, and its size in bytes; or a size of 0 if that is not UTF-8.
std::pair<char32_t, std::size_t> first_code_point(std::string_view text);

/// How many bytes at the start are UTF-8.
std::size_t utf8_length(std::string_view bytes);

/// For a message: what a file that is not UTF-8 text seems to be, from its first bytes and the first that is wrong.
std::string guess_encoding(std::string_view bytes, std::size_t wrong);

std::size_t count_code_points(std::string_view text);
std::string_view first_code_points(std::string_view text, std::size_t count);

}  // namespace troupe::story
