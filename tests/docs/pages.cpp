// The manual shows only code that compiles, and links only to files that exist.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <vector>

#include <boost/algorithm/string/trim.hpp>
#include <catch2/catch.hpp>

namespace manual {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

const fs::path& project() {
  static const fs::path folder = fs::path(TROUPE_TESTS_DIR).parent_path();
  return folder;
}

/// Trimmed, and without blank lines, includes and lines of comment.
Lines lines_of(const fs::path& file) {
  std::ifstream text(file);
  Lines lines;
  for (std::string line; std::getline(text, line);) {
    boost::trim(line);
    if (!line.empty() && !line.starts_with("#include") && !line.starts_with("//")) lines.push_back(line);
  }
  return lines;
}

std::vector<fs::path> files_in(std::initializer_list<const char*> folders, const std::set<fs::path>& extensions) {
  std::vector<fs::path> files;
  for (const char* folder : folders) {
    for (const fs::path& file : fs::recursive_directory_iterator(project() / folder)) {
      if (extensions.contains(file.extension())) files.push_back(file);
    }
  }
  return files;
}

std::vector<fs::path> pages() {
  std::vector<fs::path> files = files_in({"docs"}, {".md"});
  std::erase_if(files, [](const fs::path& file) { return file.parent_path() != project() / "docs"; });
  files.push_back(project() / "README.md");
  return files;
}

TEST_CASE("each C, C++, C# and CMake sample in the manual is from a file that is built") {
  std::vector<Lines> sources;
  const std::set<fs::path> kinds{".c", ".cpp", ".cs", ".hpp", ".txt"};
  for (const fs::path& file : files_in({"examples", "tests/docs", "tests/package"}, kinds))
    sources.push_back(lines_of(file));
  const auto opens_sample = [](const std::string& line) {
    return line == "```c" || line == "```cpp" || line == "```csharp" || line == "```cmake";
  };
  int samples = 0;
  for (const fs::path& page : pages()) {
    const Lines lines = lines_of(page);
    for (auto at = lines.begin(); (at = std::find_if(at, lines.end(), opens_sample)) != lines.end(); ++samples) {
      const std::ranges::subrange sample(at + 1, std::find(at + 1, lines.end(), "```"));
      at = sample.end();
      INFO(page << " has a sample that begins: " << sample.front());
      CHECK(std::ranges::any_of(sources,
                                [&](const Lines& source) { return !std::ranges::search(source, sample).empty(); }));
    }
  }
  CHECK(samples > 10);
}

TEST_CASE("each link in the manual leads to a file") {
  for (const fs::path& page : pages()) {
    bool in_code = false;
    for (const std::string& line : lines_of(page)) {
      in_code ^= line.starts_with("```");
      for (std::size_t at = 0; !in_code && (at = line.find("](", at)) != std::string::npos;) {
        at += 2;
        const std::string target = line.substr(at, line.find_first_of("#)", at) - at);
        INFO(page << " links to " << target);
        CHECK((target.starts_with("https://") || fs::exists(page.parent_path() / target)));
      }
    }
  }
}

}  // namespace manual
