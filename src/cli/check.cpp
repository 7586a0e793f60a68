#include "check.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <thread>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include <troupe/detail/utf8_path.hpp>
#include <troupe/files.hpp>

#include "check_summary.hpp"
#include "console.hpp"
#include "load_story.hpp"
#include "output_file.hpp"
#include "terminal.hpp"

namespace troupe::cli {
namespace {

/// What can be known to fail is refused before the search.
void check_report_target(const std::optional<std::filesystem::path>& file, const std::filesystem::path& story) {
  if (!file) return;
  std::error_code missing;
  if (std::filesystem::equivalent(*file, story, missing) || file->extension() == ".ink") {
    throw Error(ErrorCode::Io,
                fmt::format("cannot write a report to {}, which is a story's file; name another", file->string()));
  }
  check_output_path(*file, "write a report to");
}

/// Rewrites one line of a terminal, and wipes it at the end.
class ProgressLine {
public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (shown_ > 0) show("");
  }

  void show(std::string text) {
    const std::size_t width = terminal_width(stderr);
    if (width == 0) return;
    text.resize(std::min(std::max(text.size(), shown_), width - 1), ' ');
    shown_ = text.size();
    write_text(stderr, '\r' + text + '\r');
  }

private:
  std::size_t shown_ = 0;
};

CheckReport search(const CheckCommand& command, const Story& story) {
  constexpr std::uint64_t plays_for_odds = 10'000;
  ProgressLine line;
  const auto show = [&](const CheckProgress& now) {
    line.show(fmt::format("{:.0f} s of {:g}: {} states, {} of {} lines, {} found", now.seconds, command.seconds,
                          with_commas(now.states), now.lines_reached, now.lines, now.findings));
    return !stop_requested();
  };
  CheckOptions options{
      .time = std::chrono::duration<double>(command.seconds),
      .most_states = command.states.value_or(UINT64_MAX),
      .threads = command.threads.value_or(std::max(std::thread::hardware_concurrency(), 1U)),
      .memory_bytes = std::size_t{command.megabytes} << 20,
      .traps = !command.no_traps,
      .plays = command.plays.value_or((command.html || command.lcov) && !command.random ? plays_for_odds : 0),
      .random_only = command.random,
      .progress = show};
  const WorldBuilder<DirectWorld> builder = command.world.describe(story, options);
  catch_stop_requests();
  return troupe::check(builder, options);
}

/// The standard include may be the compiler's own, and so on no disk.
std::map<std::string, std::string> read_sources(const std::vector<std::string>& files) {
  std::map<std::string, std::string> sources;
  for (const std::string& file : files) {
    std::ostringstream text;
    if (text << std::ifstream(detail::utf8_path(file), std::ios::binary).rdbuf()) sources[file] = text.str();
  }
  return sources;
}

}  // namespace

int check(const CheckCommand& command) {
  for (const auto& file : {command.html, command.junit, command.lcov}) check_report_target(file, command.story);
  const Story story = load_story(command.story);
  const std::vector<SourceEntry> lines = command.lcov ? story.source_map() : std::vector<SourceEntry>();
  if (!lines.empty() && lines.front().line == 0) {
    throw Error(ErrorCode::InvalidArgument,
                fmt::format("{} has no source lines for --lcov to name; check the .ink file", command.story.string()));
  }
  CheckReport report = search(command, story);
  const std::string name = command.story.string();
  for (Finding& finding : report.findings) {
    if (finding.where.file.empty()) finding.where.file = name;
  }

  const std::string play = "troupe play " + shell_word(name) + command.world.flags();
  write_out(command.json ? boost::json::serialize(report.to_json()) + '\n'
                         : harmless(summarize_check(report, play, command.unreached)));
  if (command.html) replace_file(*command.html, report.to_html(name, read_sources(report.files), play));
  if (command.junit) replace_file(*command.junit, report.to_junit(name));
  if (command.lcov) replace_file(*command.lcov, report.to_lcov());
  return report.findings.empty() ? 0 : 1;
}

}  // namespace troupe::cli
