#include "compiler/scanner.hpp"

#include <array>
#include <utility>

#include "story/utf8.hpp"

namespace troupe::compiler {
namespace {

bool is_digit(char32_t character) { return character >= '0' && character <= '9'; }

/// The characters that ink allows in a name. Everything else, emoji included, is only ever text.
bool is_name_character(char32_t character) {
  constexpr std::array<std::pair<char32_t, char32_t>, 22> ranges{{
      {'a', 'z'},       {'A', 'Z'},       {'_', '_'},       {'0', '9'},        // ASCII
      {0x0080, 0x024F},                                                        // Latin
      {0x0370, 0x0373}, {0x0376, 0x0377}, {0x0386, 0x0386}, {0x0388, 0x038A},  // Greek
      {0x038C, 0x038C}, {0x038E, 0x03A1}, {0x03A3, 0x03FF},                    // Greek
      {0x0400, 0x0481}, {0x048A, 0x04FF},                                      // Cyrillic
      {0x0531, 0x0556}, {0x0561, 0x0587}, {0x058F, 0x058F},                    // Armenian
      {0x0590, 0x06FF},                                                        // Hebrew and Arabic
      {0x3041, 0x3096}, {0x30A0, 0x30FC}, {0x4E00, 0x9FFF},                    // Kana and Han
      {0xAC00, 0xD7AF},                                                        // Hangul
  }};
  return std::ranges::any_of(ranges, [&](auto range) { return character >= range.first && character <= range.second; });
}

}  // namespace

bool Scanner::at_line_start() const {
  const std::string_view before = without_trailing_spaces(code_.substr(0, offset_));
  return before.empty() || before.ends_with('\n');
}

std::string_view Scanner::take_digits() { return take_while(is_digit); }

bool Scanner::accept_word(std::string_view word) {
  return at(word) && !is_name_character(story::first_code_point(rest().substr(word.size())).first) && accept(word);
}

bool Scanner::accept_newline() {
  const Location start = here();
  skip_spaces();
  if (accept("\n")) return true;
  move_to(start);
  return false;
}

std::optional<Name> Scanner::identifier() {
  const Location start = here();
  bool is_number = true;
  for (;;) {
    const auto [character, size] = story::first_code_point(rest());
    if (!is_name_character(character)) break;
    is_number = is_number && is_digit(character);
    offset_ += size;
  }
  if (!is_number) return Name{since(start), start};
  move_to(start);
  return std::nullopt;
}

bool is_reserved(std::string_view word) {
  constexpr std::array<std::string_view, 10> words{"true", "false",    "not", "else",  "return",
                                                   "temp", "function", "VAR", "CONST", "LIST"};
  return std::ranges::find(words, word) != words.end();
}

}  // namespace troupe::compiler
