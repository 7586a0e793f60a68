// A report in each of its forms.

#include <algorithm>
#include <array>
#include <map>

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include <troupe/check.hpp>

#include "check/page.hpp"
#include "story/utf8.hpp"

namespace troupe {
namespace {

namespace json = boost::json;

json::object json_of(const SourcePlace& place) {
  return {{"file", place.file}, {"line", place.line}, {"knot", place.knot}};
}

json::object joined(json::object first, const json::object& rest) {
  for (const auto& member : rest) first[member.key()] = member.value();
  return first;
}

template <class T>
json::array array_of(const std::vector<T>& items) {
  return json::array(items.begin(), items.end());
}

json::object json_of(const ReplayStep& step) {
  if (step.kind == ReplayStep::Kind::Wait) return {{"wait", std::chrono::duration<double>(step.wait).count()}};
  json::object object{{"flow", step.flow}};
  if (step.kind == ReplayStep::Kind::Pick) object["pick"] = step.index + 1;
  if (step.answers.empty()) return object;
  json::array& answers = object["answers"].emplace_array();
  for (const std::uint32_t answer : step.answers) answers.emplace_back(answer + 1);
  return object;
}

json::object json_of(const Passage& passage) {
  constexpr std::array<std::string_view, 4> kinds{"line", "choice", "knot", "function"};
  return joined({{"kind", kinds[static_cast<std::size_t>(passage.kind)]},
                 {"text", passage.text},
                 {"reach", to_string(passage.reach)}},
                json_of(passage.where));
}

/// For XML or HTML. What XML cannot hold becomes U+FFFD.
std::string markup_text(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const auto [code, size] = story::first_code_point(text);
    if (size == 0 || (code < ' ' && code != '\n' && code != '\t') || code == 0xFFFE || code == 0xFFFF) {
      escaped += "\xEF\xBF\xBD";
    } else if (code == '&' || code == '<' || code == '>' || code == '"' || code == '\n') {
      escaped += fmt::format("&#{};", static_cast<unsigned>(code));
    } else {
      escaped += text.substr(0, size);
    }
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return escaped;
}

}  // namespace

std::string to_string(const SourcePlace& place) {
  if (place.line == 0) return place.knot.empty() ? "the top of the story" : fmt::format("'{}'", place.knot);
  return fmt::format("{}:{}{}", place.file, place.line, place.knot.empty() ? "" : fmt::format(" (in {})", place.knot));
}

std::string_view to_string(Finding::Kind kind) {
  constexpr std::array<std::string_view, 3> names{"error", "assert", "trap"};
  return names[static_cast<std::size_t>(kind)];
}

std::string to_string(const Finding& finding) {
  const SourcePlace& where = finding.where;
  const std::string place = where.line != 0 ? fmt::format("{}:{}", where.file, where.line) : "in " + to_string(where);
  return fmt::format("{}: {}: {}", place, to_string(finding.kind), finding.message);
}

std::string_view to_string(Reach reach) {
  constexpr std::array<std::string_view, 4> names{"reached", "missed", "impossible", "unlinked"};
  return names[static_cast<std::size_t>(reach)];
}

json::object Finding::to_json() const {
  json::array all;
  for (const ReplayStep& step : replay.steps) all.push_back(json_of(step));
  json::object object = joined({{"kind", to_string(kind)}, {"message", message}}, json_of(where));
  return joined(std::move(object), {{"seed", replay.seed},
                                    {"picks", array_of(replay.picks())},
                                    {"flow", flow},
                                    {"steps", std::move(all)},
                                    {"replay", replay.steps_text()}});
}

json::array KnotMap::to_json() const {
  json::array all;
  for (const Knot& knot : knots) {
    all.push_back(joined(json_of(knot.where), {{"knot", knot.name},
                                               {"reach", to_string(knot.reach)},
                                               {"plays", knot.plays},
                                               {"lines", knot.lines},
                                               {"lines_reached", knot.lines_reached},
                                               {"has_ending", knot.has_ending},
                                               {"findings", array_of(knot.findings)},
                                               {"leads_to", array_of(knot.leads_to)},
                                               {"parent", knot.parent ? json::value(*knot.parent) : json::value()},
                                               {"row", knot.row},
                                               {"column", knot.column}}));
  }
  return all;
}

std::size_t CheckReport::lines(std::optional<Reach> reach) const {
  return static_cast<std::size_t>(std::ranges::count_if(passages, [&](const Passage& passage) {
    return passage.is_line() && passage.reach == reach.value_or(passage.reach);
  }));
}

json::object CheckReport::to_json() const {
  json::object counts{{"total", lines()}};
  for (const Reach reach : {Reach::Reached, Reach::Missed, Reach::Impossible, Reach::Unlinked})
    counts[to_string(reach)] = lines(reach);
  json::array found;
  for (const Finding& finding : findings) found.push_back(finding.to_json());
  json::array unreached;
  for (const Passage& passage : passages) {
    if (passage.reach != Reach::Reached) unreached.push_back(json_of(passage));
  }
  json::array ends;
  for (const Ending& ending : endings)
    ends.push_back(joined(json_of(ending.where), {{"last_line", ending.last_line}, {"plays", ending.plays}}));
  return {{"states", states},
          {"seconds", seconds},
          {"exhaustive", exhaustive},
          {"bounds", array_of(bounds)},
          {"flows", flows},
          {"lines", std::move(counts)},
          {"findings", std::move(found)},
          {"unreached", std::move(unreached)},
          {"endings", std::move(ends)},
          {"plays", {{"total", plays.total}, {"errors", plays.errors}, {"unfinished", plays.unfinished}}},
          {"map", map.to_json()}};
}

std::string CheckReport::to_junit(std::string_view name) const {
  std::string cases;
  for (const Finding& finding : findings) {
    cases += fmt::format(
        "    <testcase classname=\"{}\" name=\"{} at {}\" file=\"{}\" line=\"{}\">\n"
        "      <failure type=\"{}\" message=\"{}\">{}\nTo see it, give troupe play the story, any --flows, --start, "
        "--scope, "
        "--stub and --assert that the check had, and --seed {} --replay {}</failure>\n    </testcase>\n",
        markup_text(name), to_string(finding.kind), markup_text(to_string(finding.where)),
        markup_text(finding.where.file), finding.where.line, to_string(finding.kind), markup_text(finding.message),
        markup_text(to_string(finding)), finding.replay.seed, finding.replay.steps_text());
  }
  // One case always passes, since a CI service may take a suite with none for a failure.
  const std::string summary =
      fmt::format("{} states; {} of {} lines reached; {}", states, lines(Reach::Reached), lines(),
                  exhaustive ? "exhaustive" : fmt::format("{}", fmt::join(bounds, "; ")));
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"{0}\" tests=\"{1}\" failures=\"{2}\" errors=\"0\" time=\"{3:.3f}\">\n"
      "    <testcase classname=\"{0}\" name=\"search\" time=\"{3:.3f}\">\n      <system-out>{4}</system-out>\n"
      "    </testcase>\n{5}  </testsuite>\n</testsuites>\n",
      markup_text(name), findings.size() + 1, findings.size(), seconds, markup_text(summary), cases);
}

std::string CheckReport::to_lcov() const {
  struct File {
    std::map<std::uint32_t, std::uint64_t> lines;
    std::vector<const Passage*> knots;
  };
  const auto hits = [](const Passage& passage) {
    return std::max<std::uint64_t>(passage.plays, passage.reach == Reach::Reached ? 1 : 0);
  };
  std::map<std::string_view, File> by_file;
  for (const Passage& passage : passages) {
    if (passage.where.line == 0) continue;
    File& file = by_file[passage.where.file];
    if (passage.is_line()) {
      file.lines[passage.where.line] = std::max(file.lines[passage.where.line], hits(passage));
    } else {
      file.knots.push_back(&passage);
    }
  }
  std::string text;
  for (const auto& [name, file] : by_file) {
    text += fmt::format("TN:\nSF:{}\n", name);
    for (const Passage* knot : file.knots) text += fmt::format("FN:{},{}\n", knot->where.line, knot->text);
    for (const Passage* knot : file.knots) text += fmt::format("FNDA:{},{}\n", hits(*knot), knot->text);
    text += fmt::format("FNF:{}\nFNH:{}\n", file.knots.size(),
                        std::ranges::count(file.knots, Reach::Reached, &Passage::reach));
    for (const auto& [line, count] : file.lines) text += fmt::format("DA:{},{}\n", line, count);
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", file.lines.size(),
                        std::ranges::count_if(file.lines, [](const auto& line) { return line.second > 0; }));
  }
  return text;
}

std::string CheckReport::to_html(std::string_view title, const std::map<std::string, std::string>& sources,
                                 std::string_view command) const {
  json::object data = to_json();
  data.erase("unreached");
  data["title"] = title;
  data["command"] = command;
  json::array& all = data["passages"].emplace_array();
  for (const Passage& passage : passages) all.push_back(joined(json_of(passage), {{"plays", passage.plays}}));
  json::object& texts = data["sources"].emplace_object();
  for (const auto& [name, text] : sources) texts[name] = story::without_byte_order_mark(text);

  // Nothing in a story can end the script element, or open a comment there, without a "<".
  std::string script;
  for (const char byte : json::serialize(data)) byte == '<' ? script += "\\u003c" : script += byte;
  std::string page(checker::page_template());
  constexpr std::string_view data_slot = "{{data}}";
  constexpr std::string_view title_slot = "{{title}}";
  page.replace(page.find(data_slot), data_slot.size(), script);
  return page.replace(page.find(title_slot), title_slot.size(), markup_text(title));
}

}  // namespace troupe
