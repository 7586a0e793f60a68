#include "compiler/odd_spaces.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "story/utf8.hpp"

namespace troupe::compiler {
namespace {

struct OddSpace {
  std::size_t offset;
  std::size_t size;
  char32_t character;
};

/// Empty for any other character.
std::string_view odd_space_name(char32_t character) {
  if (character == 0xA0 || character == 0x202F) return "a no-break space";
  if (character == 0x200B || character == 0x2060 || character == 0xFEFF) return "a zero-width space";
  if (character == 0x3000) return "an ideographic space";
  return (character >= 0x2000 && character <= 0x200A) || character == 0x205F ? "a typographic space" : "";
}

std::optional<OddSpace> find_odd_space(std::string_view text, std::size_t from = 0) {
  for (std::size_t offset = from; offset < text.size(); ++offset) {
    if (static_cast<unsigned char>(text[offset]) < 0xC2) continue;
    const auto [character, size] = story::first_code_point(text.substr(offset));
    if (!odd_space_name(character).empty()) return OddSpace{offset, size, character};
  }
  return std::nullopt;
}

std::string cure_for(OddSpace space) {
  return fmt::format("U+{:04X} is {}, which ink does not take for a space; type a plain one in its place",
                     static_cast<std::uint32_t>(space.character), odd_space_name(space.character));
}

/// A line as its writer sees it: with plain spaces for each byte of the odd ones.
class SeenLine {
public:
  explicit SeenLine(std::string_view written) : written_(written), seen_(written) {
    for (auto space = find_odd_space(written); space; space = find_odd_space(written, space->offset + space->size))
      seen_.replace(space->offset, space->size, space->size, ' ');
  }

  /// The first odd space that is not in text or in a string.
  [[nodiscard]] std::optional<OddSpace> first_in_syntax() const {
    const std::string_view syntax = written_.substr(0, syntax_end());
    bool in_string = false;
    std::size_t from = 0;
    for (auto space = find_odd_space(syntax); space; space = find_odd_space(syntax, from)) {
      in_string ^= std::ranges::count(syntax.substr(from, space->offset - from), '"') % 2 == 1;
      if (!in_string) return space;
      from = space->offset + space->size;
    }
    return std::nullopt;
  }

private:
  [[nodiscard]] std::size_t skip_spaces(std::size_t from) const {
    return std::min(seen_.find_first_not_of(" \t", from), seen_.size());
  }
  [[nodiscard]] bool has(std::size_t at, std::string_view text) const {
    return std::string_view(seen_).substr(at).starts_with(text);
  }

  /// How much of the line is logic, a header or a declaration; or bullets and a label.
  [[nodiscard]] std::size_t syntax_end() const {
    constexpr std::array<std::string_view, 7> openings{"=", "~", "VAR ", "CONST ", "LIST ", "EXTERNAL ", "INCLUDE "};
    std::size_t at = skip_spaces(0);
    if (std::ranges::any_of(openings, [&](std::string_view opening) { return has(at, opening); })) return seen_.size();
    std::size_t end = 0;
    for (; has(at, "*") || has(at, "+") || (has(at, "-") && !has(at, "->")); at = skip_spaces(end)) end = at + 1;
    if (end == 0) return 0;
    if (has(at, "{")) return at;
    if (!has(at, "(")) return end;
    const std::size_t close = skip_spaces(seen_.find_first_of(" \t)", skip_spaces(at + 1)));
    return has(close, ")") ? close : end;
  }

  std::string_view written_;
  std::string seen_;
};

}  // namespace

void warn_of_odd_spaces(const SourceFile& file, std::uint32_t index, Reporter& report) {
  const std::string_view code = file.code();
  for (std::size_t end = 0; const std::optional<OddSpace> any = find_odd_space(code, end);) {
    const std::size_t start = code.rfind('\n', any->offset) + 1;
    end = std::min(code.find('\n', any->offset), code.size());
    if (const std::optional<OddSpace> space = SeenLine(code.substr(start, end - start)).first_in_syntax()) {
      report.warning({index, static_cast<std::uint32_t>(start + space->offset)},
                     "this line does not mean what it looks like: {}", cure_for(*space));
    }
  }
}

std::string with_odd_spaces_shown(std::string message) {
  const std::optional<OddSpace> first = find_odd_space(message);
  if (!first) return message;
  std::string shown;
  std::size_t copied = 0;
  for (auto space = first; space; space = find_odd_space(message, copied)) {
    shown += fmt::format("{}<U+{:04X}>", std::string_view(message).substr(copied, space->offset - copied),
                         static_cast<std::uint32_t>(space->character));
    copied = space->offset + space->size;
  }
  return fmt::format("{}{} ({})", shown, message.substr(copied), cure_for(*first));
}

}  // namespace troupe::compiler
