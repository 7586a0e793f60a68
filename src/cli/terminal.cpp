#include "terminal.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fmt/format.h>

#include <troupe/error.hpp>

#include "console.hpp"

namespace troupe::cli {

std::size_t terminal_width(std::FILE* stream) {
  constexpr std::size_t usual = 80;
  if (!is_terminal(stream)) return 0;
  const std::size_t columns = terminal_columns(stream);
  return columns > 0 ? columns : usual;
}

std::string harmless(std::string_view text) {
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    // U+0080 to U+009F are controls too, and some terminals obey them.
    const bool upper_control = byte == 0xC2 && at + 1 < text.size() && static_cast<unsigned char>(text[at + 1]) < 0xA0;
    if (upper_control || byte == 0x7F || (byte < ' ' && byte != '\t' && byte != '\n')) {
      shown += "\uFFFD";
      at += upper_control ? 1 : 0;
    } else {
      shown += text[at];
    }
  }
  return shown;
}

std::string wrapped(std::string_view lead, std::string_view text, std::size_t width) {
  std::string lines(lead);
  if (width == 0) return lines.append(text);
  std::size_t column = lead.size();
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(' ', start), text.size());
    const std::string_view word = text.substr(start, end - start);
    // fmt pads by display width, which knows of wide characters.
    const std::size_t columns = word.size() - (fmt::format("{:{}}", word, word.size()).size() - word.size());
    if (start > 0) {
      const bool fits = column + 1 + columns <= width;
      lines += fits ? " " : '\n' + std::string(lead.size(), ' ');
      column = fits ? column + 1 : lead.size();
    }
    lines += word;
    column += columns;
    start = end + 1;
  }
  return lines;
}

void write_out(std::string_view text) {
  if (!write_text(stdout, text)) {
    throw Error(ErrorCode::Io, "cannot write to standard output: " + std::generic_category().message(errno));
  }
}

void write_error(std::string_view line) { write_text(stderr, harmless(line) + '\n'); }

}  // namespace troupe::cli
