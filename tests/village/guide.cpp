// docs/game-loop.md shows only code that compiles.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <boost/algorithm/string/trim.hpp>
#include <catch2/catch.hpp>

namespace {

std::vector<std::string> trimmed_lines(const char* file) {
  std::ifstream text(std::filesystem::path(TROUPE_TESTS_DIR).parent_path() / file);
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(boost::trim_copy(line));
  return lines;
}

}  // namespace

TEST_CASE("each sample in the game loop guide is from the example") {
  const auto [fence, file] = GENERATE(std::pair("```cpp", "examples/game_loop/game_loop.cpp"),
                                      std::pair("```ink", "examples/game_loop/game_loop.ink"));
  const std::vector<std::string> guide = trimmed_lines("docs/game-loop.md");
  const std::vector<std::string> source = trimmed_lines(file);
  auto start = std::ranges::find(guide, fence);
  REQUIRE(start != guide.end());
  for (; start != guide.end(); start = std::find(start, guide.end(), fence)) {
    ++start;
    INFO("the sample that begins: " << *start);
    CHECK(std::search(source.begin(), source.end(), start, std::find(start, guide.end(), "```")) != source.end());
  }
}
