#include "compiler/source.hpp"

#include <algorithm>

#include "story/utf8.hpp"

namespace troupe::compiler {

SourceFile::SourceFile(std::string name, std::string_view bytes) : name_(std::move(name)) {
  bytes = story::without_byte_order_mark(bytes);
  // A zero byte is not text: it is the sign of UTF-16.
  const std::size_t length = story::utf8_length(bytes.substr(0, bytes.find('\0')));
  split_lines(bytes.substr(0, length));
  if (length == bytes.size()) {
    strip_comments();
  } else {
    other_encoding_ = story::guess_encoding(bytes, length);
    anchor(text_.size());
  }
}

void SourceFile::split_lines(std::string_view bytes) {
  text_.reserve(bytes.size());
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    // "\r\r\n" is what a CRLF file becomes when it is converted twice.
    if (bytes[index] == '\r' &&
        (bytes.substr(index).starts_with("\r\n") || bytes.substr(index).starts_with("\r\r\n"))) {
      continue;
    }
    text_ += bytes[index] == '\r' ? '\n' : bytes[index];
    if (text_.back() == '\n') line_starts_.push_back(static_cast<std::uint32_t>(text_.size()));
  }
}

void SourceFile::strip_comments() {
  const std::string_view text = text_;
  code_.reserve(text.size());
  anchor(0);
  std::size_t copied = 0;
  for (std::size_t slash = text.find('/'); slash != text.npos; slash = text.find('/', std::max(slash + 1, copied))) {
    const std::string_view rest = text.substr(slash);
    // Ink keeps a block comment with nothing in it as text.
    const bool block = rest.starts_with("/*") && rest != "/*" && !rest.starts_with("/**/");
    if (!block && !rest.starts_with("//")) continue;
    code_ += text.substr(copied, slash - copied);
    const std::size_t close = rest.find(block ? "*/" : "\n", 2);
    if (block && close == rest.npos) open_comment_ = static_cast<std::uint32_t>(code_.size());
    copied = close == rest.npos ? text.size() : slash + close + (block ? 2 : 0);
    comments_.emplace_back(slash, close == rest.npos ? text.size() : slash + close);
    for (std::size_t index = slash; index < copied; ++index) {
      if (text[index] != '\n') continue;
      anchor(open_comment_ == code_.size() ? slash : index);
      code_ += '\n';
    }
    if (open_comment_ != code_.size()) anchor(copied);
  }
  code_ += text.substr(copied);
}

void SourceFile::for_each_comment(const std::function<void(std::uint32_t, std::string_view, bool)>& visit) const {
  for (const auto& [start, end] : comments_) {
    auto line = static_cast<std::uint32_t>(std::ranges::upper_bound(line_starts_, start) - line_starts_.begin());
    bool alone = text_.find_first_not_of(" \t", line_starts_[line - 1]) == start;
    for (std::string_view rest = std::string_view(text_).substr(0, end).substr(start + 2); !rest.empty(); ++line) {
      const std::string_view part = rest.substr(0, rest.find('\n'));
      visit(line, part, std::exchange(alone, true));
      rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    }
  }
}

void SourceFile::anchor(std::size_t text_offset) {
  anchors_.push_back({static_cast<std::uint32_t>(code_.size()), static_cast<std::uint32_t>(text_offset)});
}

std::uint32_t SourceFile::text_offset(std::uint32_t offset) const {
  const Anchor& last = *std::prev(std::ranges::upper_bound(anchors_, offset, {}, &Anchor::code));
  return last.text + (offset - last.code);
}

std::uint32_t SourceFile::line(std::uint32_t offset) const {
  return static_cast<std::uint32_t>(std::ranges::upper_bound(line_starts_, text_offset(offset)) - line_starts_.begin());
}

std::string_view SourceFile::line_before(std::uint32_t offset) const {
  const std::uint32_t start = line_starts_[line(offset) - 1];
  return std::string_view(text_).substr(start, text_offset(offset) - start);
}

std::string_view SourceFile::line_text(std::uint32_t line) const {
  const std::size_t end = line < line_starts_.size() ? line_starts_[line] - 1 : text_.size();
  return std::string_view(text_).substr(0, end).substr(line_starts_[line - 1]);
}

}  // namespace troupe::compiler
