#include "vm/draft.hpp"

namespace troupe::vm {
namespace {

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string collapsed(std::string_view text) {
  std::string clean(text.size(), ' ');
  char* const first = clean.data();
  char* out = first;
  bool gap = false;
  for (const char c : text) {
    if (is_blank(c)) {
      gap = true;
      continue;
    }
    if (gap && c != '\n' && out != first && out[-1] != '\n') ++out;
    *out++ = c;
    gap = false;
  }
  clean.erase(static_cast<std::size_t>(out - first));
  return clean;
}

void Draft::add_space(std::string_view piece) {
  if (piece.empty()) return;
  // White space after a pending newline starts the next line, where it is trimmed anyway.
  level.untidy |= piece != " " || (level.newline == none && !text.empty() && text.back() == ' ');
  text += piece;
}

void Draft::truncate(std::uint32_t size) {
  if (size < text.size()) text.erase(size);
  if (level.newline >= size) level.newline = none;
}

void Draft::add_glue() {
  if (level.newline != none) truncate(level.newline);
  if (level.glue == Glue::None) level.glue = Glue::Live;
}

void Draft::begin_string(std::uint32_t call_depth) {
  outer.push_back(level);
  level = {.start = size(), .solid_end = size(), .string_depth = call_depth};
}

void Draft::begin_tag() {
  outer.push_back(level);
  const Glue glue = level.glue == Glue::None ? Glue::None : Glue::Stuck;
  level = {.start = size(), .solid_end = size(), .string_depth = level.string_depth, .glue = glue, .is_tag = true};
}

void Draft::end_capture() {
  text.erase(level.start);
  level = outer.back();
  outer.pop_back();
}

void Draft::end_line_tag() {
  const bool glued = level.glue != Glue::None;
  const bool has_text = !captured().empty();
  if (has_text) tags.add(Transcript::Kind::Tag, collapsed(captured()));
  end_capture();
  level.solid_end = size();
  level.tagged |= has_text;
  if (glued) level.glue = Glue::Stuck;
}

std::string_view Draft::line_text() const { return trimmed(std::string_view(text).substr(0, level.newline)); }

bool Draft::close_line(Transcript& transcript) {
  const std::string_view line = line_text();
  const bool delivered = !line.empty() || !tags.empty();
  if (!tags.empty()) transcript.add(tags);
  if (delivered && level.untidy) transcript.add(Transcript::Kind::Line, collapsed(line));
  if (delivered && !level.untidy) transcript.add(Transcript::Kind::Line, line);
  clear();
  return delivered;
}

std::uint32_t Draft::flush(Transcript& transcript) {
  if (outer.empty()) return close_line(transcript) ? 1 : 0;
  while (level.is_tag) end_line_tag();
  if (!outer.empty()) level = outer.front();
  const std::string rest = level.newline == none ? "" : text.substr(level.newline + 1);
  level.untidy = true;
  std::uint32_t lines = close_line(transcript) ? 1 : 0;
  text = rest;
  level.untidy = true;
  return lines + (close_line(transcript) ? 1 : 0);
}

void Draft::clear() {
  text.clear();
  tags.clear();
  outer.clear();
  level = {};
}

}  // namespace troupe::vm
