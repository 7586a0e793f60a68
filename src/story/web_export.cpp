#include "story/web_export.hpp"

#include <algorithm>

#include "story/utf8.hpp"

namespace troupe::story {
namespace {

std::string_view past_white_space(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

}  // namespace

std::string_view without_script(std::string_view text) {
  text = without_byte_order_mark(text);
  constexpr std::string_view in_declaration =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$. \t\r\n";
  const std::size_t equals = text.find_first_not_of(in_declaration);
  if (equals == 0 || equals == text.npos || text[equals] != '=') return text;
  // Inky pastes in the compiler's whole file, with its byte-order mark.
  const std::string_view value = without_byte_order_mark(past_white_space(text.substr(equals + 1)));
  return value.starts_with('{') ? value.substr(0, value.find_last_not_of("; \t\r\n") + 1) : text;
}

bool looks_compiled(std::string_view text) {
  text = past_white_space(without_script(text));
  return text.starts_with('{') && past_white_space(text.substr(1)).starts_with(R"("inkVersion")");
}

}  // namespace troupe::story
