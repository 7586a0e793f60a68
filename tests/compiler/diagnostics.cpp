#include <catch2/catch.hpp>

#include "support.hpp"

namespace troupe::test {

TEST_CASE("a CompileError carries every diagnostic in order, and renders the errors") {
  try {
    compile_text("TODO: later\n-> forrest\n== forest\n{nope}\n-> END", "tale.ink");
    FAIL("it compiled");
  } catch (const CompileError& error) {
    CHECK(error.code() == ErrorCode::BadStory);
    REQUIRE(error.diagnostics().size() == 3);
    CHECK(error.diagnostics()[0].severity == Severity::Todo);
    const Diagnostic& first = error.diagnostics()[1];
    CHECK(std::tie(first.file, first.line, first.column, first.source_line) ==
          std::tuple("tale.ink", 2U, 4U, "-> forrest"));
    CHECK(std::string(error.what()) ==
          "tale.ink:2:4: error: no knot, stitch or label here is called 'forrest'; did you mean 'forest'?\n"
          "    2 | -> forrest\n"
          "      |    ^\n" +
              to_string(error.diagnostics()[2]));
  }
}

TEST_CASE("columns count code points in the line as it was written") {
  const std::vector<Diagnostic> all = diagnostics_of("\xEF\xBB\xBF{a} é /* b */ {c}\r\n/* d\r\n*/\t{e} // f\r\n");
  REQUIRE(all.size() == 3);
  CHECK(std::pair(all[0].line, all[0].column) == std::pair(1U, 2U));
  CHECK(std::pair(all[1].line, all[1].column) == std::pair(1U, 16U));
  CHECK(std::pair(all[2].line, all[2].column) == std::pair(3U, 5U));
  CHECK(all[2].source_line == "*/\t{e} // f");
}

TEST_CASE("the caret stands under its character") {
  const auto excerpt = [](std::uint32_t column, const std::string& line) {
    const std::string text = to_string(Diagnostic{Severity::Error, "a.ink", 7, column, "m", line});
    return text.substr(std::min(text.find('\n'), text.size()));
  };
  CHECK(excerpt(2, "\tx") == "\n    7 |     x\n      |     ^");
  CHECK(excerpt(3, "日本x") == "\n    7 | 日本x\n      |     ^");
  CHECK(excerpt(3, "ab") == "\n    7 | ab\n      |   ^");
  CHECK(excerpt(1, "\x1B[2J") == "\n    7 | \uFFFD[2J\n      | ^");
  CHECK(excerpt(201, repeated("a", 200) + repeated("b", 200)) ==
        "\n    7 | ..." + repeated("a", 80) + repeated("b", 80) + "...\n      | " + repeated(" ", 83) + "^");
  CHECK(excerpt(5000, repeated("a", 4096)).empty());
}

TEST_CASE("on a line that already has a warning, ink drops what it cannot read, and a second warning says so") {
  CHECK(json_of("return a || b") == json_of("return a"));
  CHECK(json_of("* ] a") == json_of("*"));
  CHECK_THAT(report_of("return a || b"), Catch::Contains("main.ink:1:10: warning: ink ignores the rest of the line"));
}

TEST_CASE("a flood of diagnostics is cut short, and says so") {
  const std::vector<Diagnostic> errors = diagnostics_of(repeated("{nope}\n", 5000));
  REQUIRE(errors.size() == 1001);
  CHECK_THAT(errors.back().message, Catch::StartsWith("stopped after 1000 errors"));

  const std::vector<Diagnostic> notes = compile_text(repeated("TODO: x\n", 5000), "main.ink").warnings;
  REQUIRE(notes.size() == 1001);
  CHECK_THAT(notes.back().message, Catch::Contains("are left out"));
}

}  // namespace troupe::test
