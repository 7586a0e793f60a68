#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "compiler/syntax.hpp"

namespace troupe::compiler {

/// A position in one file's code. Ink has no tokens apart from their context, so the parser reads characters.
/// Whatever finds nothing leaves the position as it was.
class Scanner {
public:
  Scanner(std::string_view code, std::uint32_t file) : code_(code), file_(file) {}

  [[nodiscard]] Location here() const { return {file_, static_cast<std::uint32_t>(offset_)}; }
  void move_to(Location place) { offset_ = place.offset; }
  [[nodiscard]] std::string_view rest() const { return code_.substr(offset_); }
  [[nodiscard]] std::string_view since(Location start) const { return code_.substr(0, offset_).substr(start.offset); }

  /// The next byte, or zero at the end.
  [[nodiscard]] char peek() const { return offset_ < code_.size() ? code_[offset_] : '\0'; }
  [[nodiscard]] bool at(std::string_view text) const { return rest().starts_with(text); }
  [[nodiscard]] bool at_end() const { return offset_ == code_.size(); }
  [[nodiscard]] bool at_line_end() const { return at_end() || peek() == '\n'; }
  [[nodiscard]] bool at_arrow() const { return at("->") || at("<-"); }
  [[nodiscard]] bool at_dash() const { return peek() == '-' && !at("->"); }
  /// Whether only spaces come before this on its line.
  [[nodiscard]] bool at_line_start() const;

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest().substr(0, count);
    offset_ += taken.size();
    return taken;
  }
  std::string_view take_while(const auto& wanted) {
    const std::string_view text = rest();
    return take(std::ranges::find_if_not(text, wanted) - text.begin());
  }
  std::string_view take_line() { return take(rest().find('\n')); }
  std::string_view take_digits();

  bool accept(std::string_view text) { return at(text) && !take(text.size()).empty(); }
  /// A whole word, and not the start of a longer one.
  bool accept_word(std::string_view word);
  /// Spaces, then a line break.
  bool accept_newline();
  std::optional<Name> identifier();

  bool skip_spaces() {
    return !take_while([](char next) { return next == ' ' || next == '\t'; }).empty();
  }
  void skip_spaces_and_newlines() {
    take_while([](char next) { return next == ' ' || next == '\t' || next == '\n'; });
  }

private:
  std::string_view code_;
  std::uint32_t file_;
  std::size_t offset_ = 0;
};

inline std::string_view without_trailing_spaces(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// Words that cannot name anything.
bool is_reserved(std::string_view word);

}  // namespace troupe::compiler
