#include "story/utf8.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include <boost/nowide/utf/utf.hpp>
#include <fmt/core.h>

namespace troupe::story {
namespace {

bool starts_code_point(char byte) { return boost::nowide::utf::utf_traits<char>::is_lead(byte); }

std::string_view past_ascii(std::string_view bytes) {
  for (std::array<std::uint64_t, 4> words; bytes.size() >= sizeof words; bytes.remove_prefix(sizeof words)) {
    std::memcpy(words.data(), bytes.data(), sizeof words);
    if (((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080) != 0) break;
  }
  while (!bytes.empty() && static_cast<unsigned char>(bytes.front()) < 0x80) bytes.remove_prefix(1);
  return bytes;
}

}  // namespace

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

std::pair<char32_t, std::size_t> first_code_point(std::string_view text) {
  namespace utf = boost::nowide::utf;
  auto next = text.begin();
  const utf::code_point code_point = utf::utf_traits<char>::decode(next, text.end());
  if (code_point == utf::illegal || code_point == utf::incomplete) return {0, 0};
  return {code_point, next - text.begin()};
}

std::size_t utf8_length(std::string_view bytes) {
  for (std::string_view rest = bytes;;) {
    rest = past_ascii(rest);
    const std::size_t size = first_code_point(rest).second;
    if (size == 0) return bytes.size() - rest.size();
    rest.remove_prefix(size);
  }
}

std::string guess_encoding(std::string_view bytes, std::size_t wrong) {
  using namespace std::string_view_literals;
  const std::string_view start = bytes.substr(0, 4);
  if (start == "\xFF\xFE\0\0"sv || start == "\0\0\xFE\xFF"sv) return "UTF-32";
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") || start.substr(0, 2).find('\0') != start.npos)
    return "UTF-16, which Windows calls Unicode";
  if (bytes[wrong] == '\0') return "binary data or UTF-16, by its zero byte";
  return fmt::format("Windows-1252 or another ANSI code page, by its byte 0x{:02X}",
                     static_cast<unsigned char>(bytes[wrong]));
}

std::size_t count_code_points(std::string_view text) { return std::ranges::count_if(text, starts_code_point); }

std::string_view first_code_points(std::string_view text, std::size_t count) {
  return {text.begin(), std::ranges::find_if(text, [&](char byte) { return starts_code_point(byte) && count-- == 0; })};
}

}  // namespace troupe::story
