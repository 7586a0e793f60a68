// Each file in tests/stories ends with a blank line, and then its own transcript for seed 1 as comments.

#include <filesystem>

#include "story/files.hpp"
#include "vm/support.hpp"

namespace troupe::test {

TEST_CASE("each story plays as its comments say, by turn and by line, from source and from JSON") {
  std::size_t played = 0;
  for (const auto& entry : std::filesystem::directory_iterator(TROUPE_TESTS_DIR "/stories")) {
    const std::filesystem::path& path = entry.path();
    const std::string source = story::read_file(path, {});
    const std::string expected = source.substr(source.rfind("\n\n") + 2);
    for (const Story& story : {Story::load(path), Story::from_json(compile_file(path).json)}) {
      for (const Pace pace : {Pace::Turn, Pace::Line}) {
        const auto next_pick = [&expected, at = std::size_t{0}](std::size_t) mutable -> std::optional<std::size_t> {
          constexpr std::string_view marker = "// pick: ";
          at = expected.find(marker, at);
          if (at == std::string::npos) return std::nullopt;
          at += marker.size();
          return std::stoul(expected.substr(at));
        };
        INFO(path.filename() << (pace == Pace::Line ? " by line" : " by turn"));
        CHECK(transcript_of(story, pace, next_pick) == expected);
      }
    }
    ++played;
  }
  CHECK(played > 0);
}

TEST_CASE("a runtime error names the file, the line and the calls that led there") {
  const std::string source =
      "-> shop ->\n"
      "=== shop\n"
      "{share(0)}\n"
      "->->\n"
      "=== function share(people)\n"
      "~ return 10 / people\n";
  CHECK(DirectFlow(Story::from_source(source, "town.ink")).advance().error ==
        "division by zero; check the divisor first\n"
        "  at town.ink:6 (in share)\n"
        "  called from town.ink:3 (in shop)\n"
        "  called from town.ink:1");
  CHECK_THAT(DirectFlow(Story::from_json(compile_text(source, "town.ink").json)).advance().error,
             Contains("\n  at share.") && Contains("\n  called from shop."));
}

TEST_CASE("an error in an included file names that file") {
  const CompileOptions options{.resolver = [](const std::filesystem::path&) { return "=== far\n\n{1 / 0}\n-> END\n"; }};
  const Story story = Story::from_source("INCLUDE away.ink\n-> far\n", "main.ink", options);
  CHECK_THAT(DirectFlow(story).advance().error, Contains("at away.ink:3 (in far)"));
}

TEST_CASE("a long call stack is cut short") {
  const Turn turn = first_turn("{down(50)}\n=== function down(n)\n~ return 1 / n + down(n - 1)\n");
  CHECK_THAT(turn.error, Catch::EndsWith("and 39 more calls"));
}

}  // namespace troupe::test
