#include <catch2/catch.hpp>

#include "story/json.hpp"
#include "support.hpp"

namespace troupe::test {
namespace {

/// What the JSON holds under its `troupe` key.
std::string directives_of(std::string_view source, const Files& files = {}) {
  const std::string json = json_of(source, with_files(files));
  CHECK(story::write_json(story::read_json(json, {})) == json);
  constexpr std::string_view key = R"(,"troupe":)";
  const std::size_t start = json.find(key);
  return start == json.npos ? "" : json.substr(0, json.size() - 1).substr(start + key.size());
}

}  // namespace

TEST_CASE("directives apply to the VAR or LIST under them") {
  CHECK(directives_of("#@local\nVAR a = 1\nVAR b = 2\n# @world #@was(d)\n#@was( e )\n\nLIST c = x") ==
        R"({"variables":{"a":{"scope":"local"},"c":{"scope":"world","was":["d","e"]}}})");
  CHECK(directives_of("{true:\n#@local\nVAR a = 1\n}") == R"({"variables":{"a":{"scope":"local"}}})");
}

TEST_CASE("directives apply to the knot or stitch that they open") {
  CHECK(directives_of("== k\n# title\n#@world\n-> s\n= s\n#@was(old.s)\n-> END") ==
        R"({"knots":{"k":{"scope":"world"},"k.s":{"was":["old.s"]}}})");
}

TEST_CASE("at the top of a knot, a blank line parts its directives from a variable's") {
  CHECK(directives_of("== k\n#@world\n\n#@local\nVAR a = 1\n-> END") ==
        R"({"variables":{"a":{"scope":"local"}},"knots":{"k":{"scope":"world"}}})");
  CHECK(directives_of("== k\n#@world\n\nVAR a = 1\n-> END") == R"({"knots":{"k":{"scope":"world"}}})");
}

TEST_CASE("a module covers what its own file declares") {
  const Files files{{"a.ink", "#@module(m)\n#@was(n)\n#@was(o)\nVAR a = 1\nINCLUDE b.ink\n== k\n= s\n-> END"},
                    {"b.ink", "VAR b = 1"}};
  CHECK(directives_of("INCLUDE a.ink\nVAR c = 1", files) ==
        R"({"variables":{"a":{"module":"m"}},"knots":{"k":{"module":"m"},"k.s":{"module":"m"}},)"
        R"("modules":{"m":{"was":["n","o"]}}})");
  CHECK(directives_of("#@module(m)\n\n#@was(old)\nVAR a = 1") == R"({"variables":{"a":{"module":"m","was":["old"]}}})");
}

TEST_CASE("a story without directives has no extra key, and keeps its own tags") {
  CHECK(directives_of("#@speaker(Ann)\nHello. #@music").empty());
  CHECK_THAT(json_of("#@speaker(Ann)\nHello."), Catch::Contains("^@speaker(Ann)"));
}

TEST_CASE("a story compiles as if the lines of its directives were not there") {
  const std::string source =
      "#@module(m)\n#@was(n)\n\n#@local\nVAR a = 1\n-> k\n== k\n#@world\n= s\n#@was(t)\n# tag\n{f()}\n"
      "-> END\n== function f\n#@was(g)\n~ return a\n";
  const std::string plain = json_of("VAR a = 1\n-> k\n== k\n= s\n# tag\n{f()}\n-> END\n== function f\n~ return a\n");
  CHECK_THAT(json_of(source), Catch::StartsWith(plain.substr(0, plain.size() - 1) + R"(,"troupe":)"));
}

TEST_CASE("a tag that would read as a directive in the JSON is an error") {
  for (const char* source : {"#@worl\x06"
                             "d\nVAR v = 0",
                             "Text. #\\@local", "#@local{1}"})
    CHECK_THAT(report_of(source), Catch::Contains("would read as a directive"));
}

}  // namespace troupe::test
