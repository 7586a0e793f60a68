#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "story/builtins.hpp"
#include "story/program.hpp"
#include "vm/text_buffer.hpp"
#include "vm/transcript.hpp"

namespace troupe::vm {

using story::none;

/// The line being written, under ink's rules for glue and white space.
///
/// Text arrives in pieces. A piece is solid if it has anything but white space. Whatever follows the
/// last solid piece is provisional: glue takes back a newline there, and the end of a function takes
/// back all of it. So a newline is only pending until the next solid piece or tag makes it final, and
/// no lookahead is needed. Strings and tags capture their text at the end of the same buffer.
///
/// Most lines are one constant. So a line's first piece only has its room reserved, and is copied if others join it.
class Draft {
public:
  enum class Glue : std::uint8_t {
    None,
    Live,   ///< Newlines are dropped until the next solid piece.
    Stuck,  ///< A tag came before that piece. The reference then drops newlines until the turn ends.
  };

  /// What each level of capture has its own of.
  struct Level {
    std::uint32_t start = 0;
    std::uint32_t solid_end = 0;
    std::uint32_t newline = none;    ///< Where the pending newline is.
    std::uint32_t string_depth = 0;  ///< The call depth at which the innermost open string began, or 0.
    Glue glue = Glue::None;
    bool is_tag = false;
    bool untidy = false;  ///< Its white space needs collapsing.
    bool tagged = false;  ///< It has a tag, which makes a line of it even with no text.
  };

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(text.size()); }
  [[nodiscard]] bool in_string() const { return level.string_depth != 0; }
  /// A newline is pending outside any string or tag.
  [[nodiscard]] bool line_pending() const { return level.newline != none && outer.empty(); }
  /// The line before the pending newline, or else the line so far, is one to deliver.
  [[nodiscard]] bool has_line() const { return !tags.empty() || !uncopied_.empty() || !line_text().empty(); }
  [[nodiscard]] bool empty() const { return text.empty() && tags.empty() && outer.empty() && level.glue == Glue::None; }

  /// Close a pending line first.
  [[TROUPE_ALWAYS_INLINE]] void add_solid(std::string_view piece, bool tidy) {
    if (piece.front() == ' ' && text.ends_with(' ')) {
      // Only a string shows its white space as it was written.
      if (outer.empty()) piece.remove_prefix(1);
      level.untidy |= !outer.empty();
    }
    level.untidy |= !tidy || level.newline != none;
    text += piece;
    level.solid_end = size();
    level.newline = none;
    if (level.glue == Glue::Live) level.glue = Glue::None;
  }

  /// Nothing solid has been written, and nothing is being captured.
  [[nodiscard]] bool at_line_start() const { return level.solid_end == 0 && outer.empty(); }
  /// As `add_solid`, `at_line_start`, for a tidy piece that the program holds.
  [[TROUPE_ALWAYS_INLINE]] void start_line(const story::Literal& constant) {
    uncopied_ = constant.text;
    uncopied_.remove_prefix(constant.starts_with_space ? 1 : 0);
    TROUPE_PREFETCH(uncopied_.data());
    text.clear();
    text.extend(uncopied_.size())[uncopied_.size() - 1] = constant.last;  // What follows looks at that.
    level.solid_end = size();
    if (level.glue == Glue::Live) level.glue = Glue::None;
  }

  void add_space(std::string_view piece) {
    if (!outer.empty()) return capture_space(piece);
    if (!piece.empty() && !text.ends_with(' ')) *text.extend(1) = ' ';
  }

  /// Returns whether it became the pending newline.
  [[TROUPE_ALWAYS_INLINE]] bool add_newline() {
    if (level.glue != Glue::None || level.newline != none || (text.empty() && !level.tagged)) return false;
    level.newline = size();
    *text.extend(1) = '\n';
    return true;
  }

  void add_glue();

  /// A function that began printing at `start` has ended.
  void trim_back_to(std::uint32_t start) {
    if (size() > level.solid_end) truncate(std::max(start, level.solid_end));
  }

  void begin_string(std::uint32_t call_depth);
  void begin_tag();
  /// The innermost capture's text, until `end_capture`.
  [[nodiscard]] std::string_view captured() const { return text.view().substr(level.start); }
  /// Tidies a part of the innermost level's text in place, so it is for text that is then dropped.
  std::string_view tidied(std::string_view part);
  void end_capture();
  /// Ends a tag outside any string, and adds it to the line.
  void end_line_tag();

  /// Delivers the line before the pending newline, or all that there is if none is pending, and starts the next.
  /// Returns whether there was a line to deliver.
  [[TROUPE_ALWAYS_INLINE]] bool close_line(Transcript& transcript) {
    if (level.solid_end != uncopied_.size() || !tags.empty()) return close_any_line(transcript);
    const bool delivered = !uncopied_.empty();
    if (delivered) transcript.add_constant(Transcript::Kind::Line, constant_line());
    clear();
    return delivered;
  }
  /// Delivers everything, even what an unfinished string had captured.
  std::uint32_t flush(Transcript& transcript) {
    if (!outer.empty()) return flush_captures(transcript);
    return close_line(transcript) ? 1 : 0;
  }
  [[TROUPE_ALWAYS_INLINE]] void clear() {
    text.clear();
    tags.clear();
    outer.clear();
    level = {};
    uncopied_ = {};
  }

  /// Itself, with all of `text` filled in.
  const Draft& written_out();

  TextBuffer text;
  Transcript tags;
  Level level;
  std::vector<Level> outer;

private:
  [[nodiscard]] std::string_view line_text() const;
  [[nodiscard, TROUPE_ALWAYS_INLINE]] std::string_view constant_line() const {
    return {uncopied_.data(), uncopied_.size() - (text.view()[uncopied_.size() - 1] == ' ' ? 1 : 0)};
  }
  void capture_space(std::string_view piece);
  void truncate(std::uint32_t size);
  bool close_any_line(Transcript& transcript);
  std::uint32_t flush_captures(Transcript& transcript);

  std::string_view uncopied_;  // What belongs at the start of `text`.
};

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

/// Without the spaces and tabs at either end.
inline std::string_view trimmed(std::string_view text) {
  const auto is_solid = [](char c) { return static_cast<unsigned char>(c) > ' '; };
  if (text.empty() || (is_solid(text.front()) && is_solid(text.back()))) [[likely]]
    return text;
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Drops the blanks at the ends of each line, and leaves one space for each other run of them.
std::string_view tidy_in_place(std::span<char> part);

[[TROUPE_ALWAYS_INLINE]] inline std::string_view Draft::tidied(std::string_view part) {
  part = trimmed(part);
  if (!level.untidy || part.empty()) return part;
  return tidy_in_place({text.data() + (part.data() - text.data()), part.size()});
}

}  // namespace troupe::vm
