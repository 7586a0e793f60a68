#include "vm/draft.hpp"

namespace troupe::vm {

std::string_view tidy_in_place(std::span<char> part) {
  char* const first = part.data();
  char* out = first;
  bool gap = false;
  for (const char c : part) {
    if (is_blank(c)) {
      gap = true;
      continue;
    }
    if (gap && c != '\n' && out != first && out[-1] != '\n') *out++ = ' ';
    *out++ = c;
    gap = false;
  }
  return {first, out};
}

void Draft::capture_space(std::string_view piece) {
  if (piece.empty()) return;
  level.untidy |= piece != " " || text.ends_with(' ');
  text += piece;
}

void Draft::truncate(std::uint32_t size) {
  if (size < text.size()) text.truncate(size);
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
  text.truncate(level.start);
  level = outer.back();
  outer.pop_back();
}

void Draft::end_line_tag() {
  const bool glued = level.glue != Glue::None;
  const bool has_text = !captured().empty();
  if (has_text) tags.add(Transcript::Kind::Tag, tidied(captured()));
  end_capture();
  level.solid_end = size();
  level.tagged |= has_text;
  if (glued) level.glue = Glue::Stuck;
}

std::string_view Draft::line_text() const { return trimmed(text.view().substr(0, level.newline)); }

const Draft& Draft::written_out() {
  std::exchange(uncopied_, {}).copy(text.data(), std::string_view::npos);
  return *this;
}

bool Draft::close_any_line(Transcript& transcript) {
  bool delivered = true;
  transcript.add(tags);
  if (!uncopied_.empty() && level.solid_end == uncopied_.size()) {
    transcript.add_constant(Transcript::Kind::Line, constant_line());
  } else {
    written_out();
    const std::string_view line = tidied({text.data(), std::min(size(), level.newline)});
    delivered = !line.empty() || !tags.empty();
    if (delivered) transcript.add(Transcript::Kind::Line, line);
  }
  clear();
  return delivered;
}

std::uint32_t Draft::flush_captures(Transcript& transcript) {
  written_out();
  while (level.is_tag) end_line_tag();
  if (!outer.empty()) level = outer.front();
  const std::string rest(level.newline == none ? "" : text.view().substr(level.newline + 1));
  level.untidy = true;
  std::uint32_t lines = close_any_line(transcript) ? 1 : 0;
  text = rest;
  level.untidy = true;
  return lines + (close_any_line(transcript) ? 1 : 0);
}

}  // namespace troupe::vm
