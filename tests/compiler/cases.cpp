// Runs the files in cases/. Each holds many small stories:
//
//   %% what the case shows
//   Its source. A line that must get a diagnostic ends with `// error: words of the message`,
//   or `// warning: ...` or `// todo: ...`. No other line may get one.
//   %file name.ink     starts a file that the story may include
//   %layout            starts the containers that inkle's compiler makes of it, as `listing` spells them

#include <random>
#include <sstream>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "compiler/compiler.hpp"
#include "story/files.hpp"
#include "story/json.hpp"
#include "support.hpp"

namespace troupe::test {
namespace {

struct Case {
  std::string title;
  Files files;
  std::string layout;
};

std::vector<Case> read_cases(const std::string& name) {
  std::istringstream lines(story::read_file(std::filesystem::path(TROUPE_TESTS_DIR) / "compiler/cases" / name, {}));
  std::vector<Case> cases;
  std::string* file = nullptr;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("%% ")) {
      file = &cases.emplace_back(Case{line.substr(3)}).files["main.ink"];
    } else if (line.starts_with("%file ")) {
      file = &cases.back().files[line.substr(6)];
    } else if (line == "%layout") {
      file = nullptr;
    } else if (file != nullptr) {
      *file += line + '\n';
    } else if (!line.empty()) {
      cases.back().layout += (cases.back().layout.empty() ? "" : " ") + line;
    }
  }
  return cases;
}

/// JSON without its nulls and commas, and with quotes only around text.
std::string listing(const boost::json::value& value) {
  std::vector<std::string> parts;
  if (const boost::json::array* items = value.if_array()) {
    for (const boost::json::value& item : *items) {
      if (!item.is_null()) parts.push_back(listing(item));
    }
    return fmt::format("[{}]", fmt::join(parts, " "));
  }
  if (const boost::json::object* fields = value.if_object()) {
    for (const auto& field : *fields) parts.push_back(std::string(field.key()) + ':' + listing(field.value()));
    return fmt::format("{{{}}}", fmt::join(parts, " "));
  }
  if (value.is_double()) return fmt::format("{:g}f", value.get_double());
  if (!value.is_string()) return boost::json::serialize(value);
  const std::string_view text = value.get_string();
  if (text.starts_with('^')) return boost::json::serialize(boost::json::value(text.substr(1)));
  return text == "\n" ? "\\n" : std::string(text);
}

void check_diagnostics(const Case& given) {
  std::vector<std::string> unclaimed;
  for (const Diagnostic& diagnostic : diagnostics_of(given.files.at("main.ink"), with_files(given.files))) {
    const std::string text = to_string(diagnostic);
    // The cases are fragments, and many are only knots.
    if (text.find("no opening divert") == text.npos) unclaimed.push_back(text.substr(0, text.find('\n')));
  }
  CAPTURE(unclaimed);
  for (const auto& [name, source] : given.files) {
    std::istringstream lines(source);
    std::size_t number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
      for (const std::string severity : {"error: ", "warning: ", "todo: "}) {
        const std::size_t marker = line.find("// " + severity);
        if (marker == line.npos) continue;
        const std::string place = fmt::format("{}:{}:", name, number);
        const std::string words = line.substr(marker + 3 + severity.size());
        CAPTURE(place, line);
        CHECK(std::erase_if(unclaimed, [&](const std::string& said) {
                return said.starts_with(place) && said.find(": " + severity) != said.npos &&
                       said.find(words) != said.npos;
              }) == 1);
      }
    }
  }
  CHECK(unclaimed.empty());
}

void check_lines(const story::Container& container, const story::Tree& tree) {
  for (const story::Node& node : container.content) {
    REQUIRE((node.where.line > 0 && node.where.file < tree.files.size()));
    if (const auto* inner = std::get_if<const story::Container*>(&node.value)) check_lines(**inner, tree);
  }
  for (const auto& inner : container.named) check_lines(*inner, tree);
}

}  // namespace

TEST_CASE("source compiles to the layout that inkle's compiler gives it") {
  for (const Case& given : read_cases("layout.txt")) {
    CAPTURE(given.title);
    check_diagnostics(given);
    const story::Tree tree = compiler::compile(given.files.at("main.ink"), "main.ink", with_files(given.files)).tree;
    check_lines(tree.root, tree);
    const std::string json = story::write_json(tree);
    const boost::json::value document = boost::json::parse(json);
    const std::string lists = tree.lists.empty() ? "" : ' ' + listing(document.at("listDefs"));
    CHECK(listing(document.at("root")) + lists == given.layout);
    CHECK(story::write_json(story::read_json(json, {})) == json);
  }
}

TEST_CASE("each mistake gets one diagnostic, on its line") {
  const std::vector<Case> cases = read_cases(GENERATE("syntax.txt", "names.txt", "warnings.txt", "directives.txt"));
  REQUIRE(!cases.empty());
  for (const Case& given : cases) {
    CAPTURE(given.title);
    check_diagnostics(given);
  }
}

TEST_CASE("a damaged story compiles to JSON that loads, or is refused with an error") {
  const std::vector<Case> cases = read_cases("layout.txt");
  constexpr std::string_view marks = "{}|[]()<>-*+~=#@:,.!?&\"\\/ \nx1";
  std::minstd_rand random(1);
  std::size_t compiled = 0;
  std::size_t refused = 0;
  for (int round = 0; round < 20'000; ++round) {
    const Files& files = cases[random() % cases.size()].files;
    std::string source = files.at("main.ink");
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
      const std::size_t at = random() % (source.size() + 1);
      const std::size_t removed = random() % 3;
      source.replace(at, removed, 1, marks[random() % marks.size()]);
    }
    CAPTURE(source);
    try {
      const std::string json = json_of(source, with_files(files));
      if (story::write_json(story::read_json(json, {})) != json) FAIL("the JSON does not read back: " << json);
      ++compiled;
    } catch (const CompileError& error) {
      if (std::string_view(error.what()).find(": error: ") == std::string_view::npos) FAIL("refused without an error");
      ++refused;
    }
  }
  CHECK(compiled > 2000);
  CHECK(refused > 2000);
}

}  // namespace troupe::test
