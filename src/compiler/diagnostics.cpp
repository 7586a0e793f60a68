#include "compiler/diagnostics.hpp"

#include <algorithm>
#include <array>

#include "compiler/odd_spaces.hpp"
#include "story/utf8.hpp"

namespace troupe {
namespace {

/// Source as it can safely go to a terminal or a log, where a control character would act.
std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [code_point, size] = story::first_code_point(text);
    if (code_point == '\t') {
      shown += "    ";
    } else {
      shown += code_point < ' ' || (code_point >= 0x7F && code_point < 0xA0) ? "\uFFFD" : text.substr(0, size);
    }
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return shown;
}

/// Terminal cells, by the padding that fmt finds the text to need: East Asian characters take two.
std::size_t display_width(std::string_view text) {
  return 2 * text.size() - fmt::format("{:{}}", text, text.size()).size();
}

/// The part of the line around the column, and a caret under it.
std::string excerpt(const Diagnostic& diagnostic) {
  constexpr std::size_t reach = 80;
  const std::size_t position = std::max<std::size_t>(diagnostic.column, 1) - 1;
  if (position > story::count_code_points(diagnostic.source_line)) return {};

  std::string_view before = story::first_code_points(diagnostic.source_line, position);
  const std::string_view rest = std::string_view(diagnostic.source_line).substr(before.size());
  const std::string_view after = story::first_code_points(rest, reach);
  if (position > reach) before.remove_prefix(story::first_code_points(before, position - reach).size());
  const std::string lead = (position > reach ? "..." : "") + printable(before);
  const std::string number = fmt::format("{:5}", diagnostic.line);
  return fmt::format("\n{} | {}{}{}\n{:{}} | {:>{}}", number, lead, printable(after), after == rest ? "" : "...", "",
                     number.size(), '^', display_width(lead) + 1);
}

std::string render_errors(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.severity == Severity::Error) text += (text.empty() ? "" : "\n") + to_string(diagnostic);
  }
  return text;
}

}  // namespace

std::string to_string(const Diagnostic& diagnostic) {
  constexpr std::array severities{"error", "warning", "todo"};
  return fmt::format("{}:{}:{}: {}: {}{}", printable(diagnostic.file), diagnostic.line, diagnostic.column,
                     severities.at(static_cast<std::size_t>(diagnostic.severity)), printable(diagnostic.message),
                     excerpt(diagnostic));
}

CompileError::CompileError(std::vector<Diagnostic> diagnostics)
    : Error(ErrorCode::BadStory, render_errors(diagnostics)),
      diagnostics_(std::make_shared<const std::vector<Diagnostic>>(std::move(diagnostics))) {}

namespace compiler {

void Reporter::add(Severity severity, Location at, std::string message) {
  if (severity == Severity::Error) {
    if (!errors_.insert(at).second) return;
    if (errors() > most) stop(at, fmt::format("stopped after {} errors; fix those and compile again", most));
    message = with_odd_spaces_shown(std::move(message));
  } else if (entries_.size() - errors() > most) {
    return;
  } else if (entries_.size() - errors() == most) {
    message = fmt::format("warnings and TODOs after the first {} are left out; fix those to see the rest", most);
  }
  entries_.insert({at, severity, std::move(message)});
}

void Reporter::stop(Location at, std::string message) {
  entries_.insert({at, Severity::Error, std::move(message)});
  throw CompileError(diagnostics());
}

void Reporter::stop_if_failed() const {
  if (errors() > 0) throw CompileError(diagnostics());
}

std::vector<Diagnostic> Reporter::diagnostics() const {
  constexpr std::size_t longest_line = 4096;
  std::vector<Diagnostic> all;
  std::string_view counted;
  std::size_t column = 1;
  for (const auto& [at, severity, message] : entries_) {
    const SourceFile& file = files_[at.file];
    const std::string_view before = file.line_before(at.offset);
    // Counting goes on from the last diagnostic on the same line, so a long line is read once.
    if (before.data() != counted.data()) {
      counted = {};
      column = 1;
    }
    column += story::count_code_points(before.substr(counted.size()));
    counted = before;
    const std::uint32_t line = file.line(at.offset);
    all.push_back({severity, file.name(), line, static_cast<std::uint32_t>(column), message,
                   std::string(story::first_code_points(file.line_text(line), longest_line))});
  }
  return all;
}

std::string Reporter::mention(Location place, Location from) const {
  const SourceFile& file = files_[place.file];
  const std::string line = fmt::format("line {}", file.line(place.offset));
  return place.file == from.file ? line : fmt::format("{} of {}", line, file.name());
}

}  // namespace compiler
}  // namespace troupe
