#include <fstream>
#include <random>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "compiler/compiler.hpp"
#include "compiler/standard_include.hpp"
#include "support.hpp"

namespace troupe::test {

using Catch::Contains;
using Catch::StartsWith;

TEST_CASE("a file gives the same story however it was saved") {
  const std::string clean = "VAR x = 1 // one\n/* two\nthree */\nHello.\n  * A {x:\n  b\n  }.[]-> END\n- -> END\n";
  const auto with = [&](char old, std::string_view replacement) {
    std::string text;
    for (const char character : clean) text += character == old ? replacement : std::string_view(&character, 1);
    return text;
  };
  const std::string json = json_of(clean);
  CHECK(json_of("\xEF\xBB\xBF" + clean) == json);
  CHECK(json_of(with('\n', "\r\n")) == json);
  CHECK(json_of(with('\n', "\r")) == json);
  CHECK(json_of(with('\n', "\r\r\n")) == json);
  CHECK(json_of(with('\n', " \t\n")) == json);
  CHECK(json_of(with('\n', "\n\t")) == json);
  CHECK(json_of(clean.substr(0, clean.size() - 1)) == json);
  CHECK(json_of("INCLUDE a.ink", with_files({{"a.ink", "\xEF\xBB\xBF" + with('\n', "\r\n")}})) ==
        json_of("INCLUDE a.ink", with_files({{"a.ink", clean}})));
}

TEST_CASE("a file that is not UTF-8 is refused at its first bad byte") {
  CHECK_THAT(report_of("Fine.\r\nUn caf\xE9.\n"), StartsWith("main.ink:2:7: error: the file is not UTF-8"));
  CHECK_THAT(report_of(std::string("\xFF\xFEH\0i\0", 6)), StartsWith("main.ink:1:1: error: the file is not UTF-8"));
  CHECK_THAT(report_of(std::string("H\0i\0", 4)), StartsWith("main.ink:1:2: error: the file is not UTF-8"));
  CHECK_THAT(report_of("INCLUDE a.ink", with_files({{"a.ink", "cut \xE2\x82"}})), StartsWith("a.ink:1:5: error"));
}

TEST_CASE("another encoding is named") {
  using namespace std::string_literals;
  CHECK_THAT(report_of("Un caf\xE9."), Contains("Windows-1252") && Contains("0xE9"));
  for (const std::string& text : {"\xFF\xFEH\0i\0"s, "\xFE\xFF\0H\0i"s, "H\0i\0"s, "\0H\0i"s})
    CHECK_THAT(report_of(text), Contains("likely UTF-16"));
  CHECK_THAT(report_of("\xFF\xFE\0\0H\0\0\0"s), Contains("UTF-32"));
}

TEST_CASE("a space that only looks like one is named, where it changes the meaning") {
  // Each has the space for '_', and the place of the warning.
  const auto [line, place] = GENERATE(table<std::string, std::string>({{"_* Go", "1:1"},
                                                                       {"  _ + Go", "1:3"},
                                                                       {"*_* Go", "1:2"},
                                                                       {"*_{false} Go", "1:2"},
                                                                       {"* (a_) Go", "1:5"},
                                                                       {"-_(a) On", "1:2"},
                                                                       {"_- On", "1:1"},
                                                                       {"_~ temp a = 1", "1:1"},
                                                                       {"VAR_a = 1", "1:4"},
                                                                       {"VAR a_= 1", "1:6"},
                                                                       {"LIST a = b,_c", "1:12"},
                                                                       {"=== inn_===\n-> END", "1:8"}}));
  const auto [space, name] = GENERATE(table<std::string, std::string>(
      {{"\u00A0", "U+00A0 is a no-break space"}, {"\u3000", "U+3000"}, {"\u200B", "U+200B"}}));
  const std::string source = std::string(line).replace(line.find('_'), 1, space);
  CHECK_THAT(report_of(source), Contains("main.ink:" + place + ": warning: this line does not") && Contains(name));
}

TEST_CASE("an error spells out such a space in a name") {
  CHECK_THAT(report_of("->\u00A0inn\n== inn\n-> END"), Contains("called '<U+00A0>inn'") && Contains("no-break space"));
  CHECK_THAT(report_of("VAR a = 1\n{a\u00A0> 0: Yes}"), Contains("called 'a<U+00A0>'"));
}

TEST_CASE("such a space in text is left alone") {
  CHECK(report_of("VAR a = \"Oui\u00A0!\"\n\u00A0\n\u3000Oui\u00A0!\n*\u00A0Non\u00A0?\n-\u00A0Bon (ou\u00A0pas)\n")
            .empty());
}

TEST_CASE("compiled JSON is not taken for source") {
  for (const std::string& text : {json_of("Hi."), "var storyContent = " + json_of("Hi.") + ';'})
    CHECK_THAT(report_of(text), StartsWith("main.ink:1:1: error: this is compiled ink JSON"));
}

TEST_CASE("a story with knots and no opening divert gets a warning") {
  const std::string knots = "== function f\n~ return\n== inn\nHi.\n-> END\n";
  CHECK_THAT(report_of("Title\n" + knots), StartsWith("main.ink:4:4: warning:") && Contains("write '-> inn'"));
  for (const char* top : {"-> DONE\n", "<- inn\n", "{true: -> inn}\n", "* Go\n"}) CHECK(report_of(top + knots).empty());
  CHECK(report_of("INCLUDE troupe.ink\nHi.").empty());
}

TEST_CASE("control characters are left out of text") { CHECK(json_of("a\x01\x1B\tb") == json_of("a\tb")); }

TEST_CASE("the resolver is asked for paths from the main file's folder") {
  const CompileOptions options =
      with_files({{"game/act 1/one.ink", "INCLUDE ./act 1\\..\\two.ink  // the next\n"}, {"game/two.ink", "Two."}});
  const story::Tree tree = compiler::compile("INCLUDE act 1\\one.ink\t\n", "game/main.ink", options).tree;
  CHECK(tree.files == std::vector<std::string>{"game/main.ink", "game/act 1/one.ink", "game/two.ink"});
}

TEST_CASE("an error from the resolver is reported on the INCLUDE") {
  const FileResolver locked = [](const std::filesystem::path&) -> std::optional<std::string> {
    throw Error(ErrorCode::Io, "the archive is locked");
  };
  CHECK_THAT(report_of("\nINCLUDE a.ink", {locked}), StartsWith("main.ink:2:9: error: the archive is locked"));
}

TEST_CASE("troupe.ink is built in, unless the story has its own") {
  const std::string standard(compiler::standard_include());
  REQUIRE(!standard.empty());
  CHECK(json_of("INCLUDE troupe.ink") == json_of("INCLUDE a.ink", with_files({{"a.ink", standard}})));
  CHECK_THAT(json_of("INCLUDE troupe.ink", with_files({{"troupe.ink", "Mine."}})), Contains("^Mine."));
}

TEST_CASE("without a resolver, files come from the disk") {
  namespace fs = std::filesystem;
  const fs::path folder = fs::temp_directory_path() / fmt::format("troupe-{:x}", std::random_device()());
  fs::create_directories(folder / "a b");
  std::ofstream(folder / "main.ink") << "INCLUDE a b\\one.ink\n";
  std::ofstream(folder / "a b/one.ink") << "One.\n";
  std::ofstream(folder / "folder.ink") << "INCLUDE a b\n";

  CHECK_THAT(compile_file(folder / "main.ink").json, Contains("^One."));
  CHECK_THROWS_WITH(compile_file(folder / "folder.ink"), Contains("folder.ink:1:9: error: there is no file"));
  CHECK_THROWS_WITH(compile_file(folder / "absent.ink"), StartsWith("cannot read"));
  fs::remove_all(folder);
}

TEST_CASE("nodes know their file and line") {
  const CompileOptions options = with_files({{"a.ink", "CONST c = 7\n\n== k\n/* a\nb */ {c}\n~ f()\n-> END\n"}});
  const story::Tree tree = compiler::compile("INCLUDE a.ink\nEXTERNAL f()\n", "main.ink", options).tree;
  std::string lines;
  for (const story::Node& node : tree.root.named[0]->content) {
    lines += fmt::format("{}:{} ", tree.files.at(node.where.file), node.where.line);
  }
  CHECK(lines == repeated("a.ink:5 ", 5) + repeated("a.ink:6 ", 5) + "a.ink:7 ");
}

TEST_CASE("all visits can be counted") {
  constexpr std::string_view source = "+ a\n- -> k\n== k\n= s\n-> END\n";
  CompileOptions options;
  options.count_all_visits = true;
  const story::Tree tree = compiler::compile(source, "main.ink", options).tree;
  const auto& weave = std::get<const story::Container*>(tree.root.content[0].value);
  CHECK(tree.root.flags == 1);
  CHECK(tree.root.named[0]->flags == 1);
  CHECK(tree.root.named[0]->named[0]->flags == 1);
  CHECK(weave->named[0]->flags == 5);
  CHECK(weave->named[1]->flags == 5);
  CHECK_THAT(json_of(source), !Contains("#f"));
}

}  // namespace troupe::test
