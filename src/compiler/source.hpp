#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace troupe::compiler {

struct Location {
  std::uint32_t file = 0;    ///< An index into `SourceFiles`.
  std::uint32_t offset = 0;  ///< In that file's `code()`.

  auto operator<=>(const Location&) const = default;
};

/// One file of ink. A comment may sit anywhere, even inside a word, so comments go before parsing starts.
class SourceFile {
public:
  SourceFile(std::string name, std::string_view bytes);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The text without comments, with "\n" for every line break. Empty if the bytes are not UTF-8 text.
  [[nodiscard]] const std::string& code() const { return code_; }
  /// What the bytes seem to be, if not UTF-8 text. The file then ends before the first bad byte, and offset 0 is there.
  [[nodiscard]] const std::optional<std::string>& other_encoding() const { return other_encoding_; }
  /// Where a `/*` that is never closed stood.
  [[nodiscard]] std::optional<std::uint32_t> open_comment() const { return open_comment_; }

  /// The line, from 1, of an offset in `code()`.
  [[nodiscard]] std::uint32_t line(std::uint32_t offset) const;
  /// That line as written, up to the offset.
  [[nodiscard]] std::string_view line_before(std::uint32_t offset) const;
  [[nodiscard]] std::string_view line_text(std::uint32_t line) const;

  /// Calls `visit(line, text, alone)` for each line of each comment. It is `alone` if nothing stands before it.
  void for_each_comment(const std::function<void(std::uint32_t, std::string_view, bool)>& visit) const;

private:
  /// From this offset in `code_` on, it matches `text_` from that one on.
  struct Anchor {
    std::uint32_t code;
    std::uint32_t text;
  };

  void split_lines(std::string_view bytes);
  void strip_comments();
  void anchor(std::size_t text_offset);
  [[nodiscard]] std::uint32_t text_offset(std::uint32_t offset) const;

  std::string name_;
  std::string text_;
  std::string code_;
  std::vector<std::uint32_t> line_starts_{0};
  std::vector<Anchor> anchors_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> comments_;  // Where each starts and ends in `text_`.
  std::optional<std::uint32_t> open_comment_;
  std::optional<std::string> other_encoding_;
};

/// The syntax tree points into these, so they never move.
using SourceFiles = std::deque<SourceFile>;

}  // namespace troupe::compiler
