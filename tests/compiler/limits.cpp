#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "story/json.hpp"
#include "support.hpp"

namespace troupe::test {
namespace {

std::string nested(std::string_view open, std::string_view middle, std::string_view close, std::size_t levels) {
  return repeated(open, levels) + std::string(middle) + repeated(close, levels);
}

std::string staircase(std::size_t levels) {
  std::string source;
  for (std::size_t depth = 1; depth <= levels; ++depth) source += repeated("*", depth) + " a\n";
  return source;
}

}  // namespace

TEST_CASE("whatever nests compiles below the limit, and is refused past it") {
  const auto sources = [](std::size_t levels) {
    return std::vector<std::string>{
        nested("{true:", "a", "}", levels),
        nested("{a|", "b", "}", levels),
        nested("{true:\n", "a\n", "}\n", levels),
        nested("{\"", "a", "\"}", levels),
        "{" + nested("(", "1", ")", levels) + "}",
        "{" + nested("INT(", "1", ")", levels) + "}",
        "{" + nested("- ", "1", "", levels) + "}",
        repeated("- a\n", levels),
        staircase(levels),
    };
  };
  for (const std::string& source : sources(100)) {
    CAPTURE(source.substr(0, 30));
    CHECK_NOTHROW(story::read_json(json_of(source), {}));
  }
  for (const std::string& source : sources(2000)) {
    CAPTURE(source.substr(0, 30));
    CHECK_THROWS_WITH(json_of(source), Catch::Contains("deeper than the limit of 512 levels"));
  }
}

TEST_CASE("the deepest story that compiles also loads from its JSON") {
  CompileOptions options;
  options.limits.nesting = 40;
  std::size_t levels = 0;
  const auto source = [&] { return "LIST l = (a)\n" + repeated("- {(a)}\n", levels); };
  for (; diagnostics_of(source(), options).empty(); ++levels) {
    CHECK_NOTHROW(story::read_json(json_of(source(), options), options.limits));
  }
  CHECK(levels == 35);
}

// These would not finish if the parser tried each reading of inner text anew.
TEST_CASE("braces that stay ambiguous to their end are read once") {
  CHECK(diagnostics_of(nested("{\"", "a", "\"}", 100)).empty());
  CHECK(diagnostics_of(nested("{\n- \"", "a", "\" b\n- else: c\n}", 100)).size() == 100);
  CHECK(diagnostics_of(repeated("{\"", 100)).size() == 1);
  CHECK(diagnostics_of("~ x = " + repeated("-(", 100)).size() == 1);
}

TEST_CASE("length is not depth") {
  CHECK(diagnostics_of("{1" + repeated(" + 1", 200'000) + "}").empty());
  CHECK(diagnostics_of(repeated("* a\n- b\n", 20'000)).empty());
  CHECK(diagnostics_of("{a" + repeated("|b", 20'000) + "}").empty());
}

TEST_CASE("includes are bounded in depth, number and size") {
  const auto each_includes = [](std::size_t copies, int last) {
    return CompileOptions{.resolver = [=](const std::filesystem::path& path) {
      const int next = std::stoi(path.string()) + 1;
      return std::optional(next > last ? "" : repeated(fmt::format("INCLUDE {}\n", next), copies));
    }};
  };
  CHECK(report_of("INCLUDE 0", each_includes(1, 400)).empty());
  CHECK_THAT(report_of("INCLUDE 0", each_includes(1, 100'000)), Catch::Contains("includes nest deeper than the limit"));
  CHECK_THAT(report_of("INCLUDE 0", each_includes(2, 60)), Catch::Contains("the limit of 10000 includes"));

  CompileOptions small = with_files({{"a.ink", repeated("a", 60)}});
  small.limits.file_bytes = 100;
  CHECK(report_of("INCLUDE a.ink", small).empty());
  CHECK_THAT(report_of("INCLUDE a.ink\nINCLUDE a.ink", small), Catch::Contains("larger than the limit of 100 bytes"));
}

}  // namespace troupe::test
