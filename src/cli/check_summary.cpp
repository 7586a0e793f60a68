#include "check_summary.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

namespace troupe::cli {
namespace {

std::string so_many(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string short_place(const SourcePlace& place) {
  return place.line != 0 ? fmt::format("{}:{}", place.file, place.line) : to_string(place);
}

/// Its start, cut between code points.
std::string excerpt(const std::string& text) {
  constexpr std::size_t most_bytes = 60;
  if (text.size() <= most_bytes) return text;
  std::size_t end = most_bytes;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0) == 0x80) --end;
  return text.substr(0, end) + "...";
}

/// A knot that was not reached stands for all that is in it, and a choice for the rest of its line.
std::vector<std::string> unreached_parts(const CheckReport& report, Reach reach) {
  std::vector<std::string> parts;
  std::set<std::string> whole;
  const SourcePlace* last = nullptr;
  for (const Passage& passage : report.passages) {
    const std::string& scope = passage.where.knot;
    if (passage.reach != reach || whole.contains(scope) || whole.contains(scope.substr(0, scope.find('.')))) continue;
    if (last != nullptr && last->line != 0 && last->line == passage.where.line && last->file == passage.where.file)
      continue;
    last = &passage.where;
    if (!passage.is_line()) whole.insert(scope);
    const std::string_view sort = passage.kind == Passage::Kind::Function ? "the function "
                                  : passage.kind == Passage::Kind::Choice ? "the choice "
                                  : passage.kind == Passage::Kind::Knot   ? "all of "
                                                                          : "";
    parts.push_back(fmt::format("  {}: {}'{}'\n", short_place(passage.where), sort, excerpt(passage.text)));
  }
  return parts;
}

std::string list_unreached(const CheckReport& report, Reach reach, std::string_view heading, bool all) {
  constexpr std::size_t few = 5;
  const std::vector<std::string> parts = unreached_parts(report, reach);
  if (parts.empty()) return {};
  const std::size_t lines = report.lines(reach);
  std::string text = fmt::format("{}{}:\n", heading, lines > 0 ? " (" + so_many(lines, "line") + ')' : "");
  const std::size_t shown = all || parts.size() <= few + 1 ? parts.size() : few;
  for (std::size_t index = 0; index < shown; ++index) text += parts[index];
  if (shown < parts.size()) text += fmt::format("  and {} more, which --unreached lists\n", parts.size() - shown);
  return text + '\n';
}

std::string list_odds(const CheckReport& report) {
  if (report.plays.total == 0) return {};
  std::string text = fmt::format("Of {}:\n", so_many(report.plays.total, "random play"));
  const auto add = [&](std::uint64_t plays, const std::string& what) {
    text += fmt::format("  {:6.2f}%  {}\n",
                        100.0 * static_cast<double>(plays) / static_cast<double>(report.plays.total), what);
  };
  std::vector<Ending> endings = report.endings;
  std::ranges::stable_sort(endings, std::greater<>(), &Ending::plays);
  for (const Ending& ending : endings) add(ending.plays, "end at " + to_string(ending.where));
  if (report.plays.errors > 0) add(report.plays.errors, "meet an error, or an external that needs a stub");
  if (report.plays.unfinished > 0) add(report.plays.unfinished, "do not finish");
  return text + '\n';
}

}  // namespace

std::string with_commas(std::uint64_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string summarize_check(const CheckReport& report, const std::string& play, bool all) {
  std::string text;
  for (const Finding& finding : report.findings) {
    const std::string flow = report.flows > 1 ? fmt::format(" (flow {:c})", 'A' + finding.flow) : "";
    text += fmt::format("{}{}\n  {} --seed {} --replay {}\n\n", to_string(finding), flow, play, finding.replay.seed,
                        finding.replay.steps_text());
  }
  text += list_unreached(report, Reach::Unlinked, "Nothing leads to", all);
  if (report.lines(Reach::Unlinked) > report.lines() / 2)
    text += "If your game starts the story at a knot, check it from there with --start KNOT.\n\n";
  const bool cut_off =
      std::ranges::any_of(report.findings, [](const Finding& one) { return one.kind != Finding::Kind::Assert; });
  text += list_unreached(report, Reach::Impossible,
                         cut_off ? "No play can reach as the story stands, perhaps only because a finding is in the way"
                                 : "No play can reach, since the conditions on the way never hold",
                         all);
  text += list_unreached(report, Reach::Missed, "The search did not get to", all);
  text += list_odds(report);
  text += fmt::format("{}. Reached {} of {} and {}, in {} and {:.1f} s.\n",
                      report.findings.empty() ? "No findings" : so_many(report.findings.size(), "finding"),
                      with_commas(report.lines(Reach::Reached)), so_many(report.lines(), "line"),
                      so_many(report.endings.size(), "ending"), so_many(report.states, "state"), report.seconds);
  if (report.endings.empty()) text += "No ending was seen, so no loop of choices counts as a trap.\n";
  if (report.exhaustive) return text + "Exhaustive: every state was tried.\n";
  text += "Not exhaustive, and bounded by:\n";
  for (const std::string& bound : report.bounds) text += fmt::format("  {}\n", bound);
  return text;
}

}  // namespace troupe::cli
