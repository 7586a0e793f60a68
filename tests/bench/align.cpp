// Times what a patch costs as a story grows: the first save, a load into an edited story, and a reload, which aligns
// the two whole outlines. Prints one JSON array, which targets.py judges.

#include <algorithm>
#include <array>
#include <chrono>
#include <random>
#include <string>

#include <fmt/core.h>

#include <troupe/troupe.hpp>

namespace {

using namespace troupe;

/// A story with a choice in every five lines, in knots of `knot_lines`. An edit touches one line in ten.
std::string source_of(std::size_t lines, std::size_t knot_lines, bool edited) {
  std::mt19937 random(1);
  const auto words = [&](int count) {
    std::string text;
    for (int letter = 0; letter < count * 6; ++letter)
      text += letter % 6 == 5 ? ' ' : static_cast<char>('a' + random() % 26);
    return text;
  };
  std::string ink = "-> k0\n";
  for (std::size_t line = 0; line < lines; line += 5) {
    if (line % knot_lines == 0) ink += fmt::format("{}=== k{}\n", line == 0 ? "" : fmt::format("-> k{}\n", line), line);
    const std::array<std::string, 3> said{words(8), words(3), words(6)};
    const std::size_t edit = edited ? line / 5 % 8 : 1;
    ink += fmt::format("{}{}\n", edit == 0 ? "x" : "", said[0]);
    if (edit == 2) ink += fmt::format("A new line, number {}.\n", line);
    ink += fmt::format("* [{}{}]\n{}+ [Next]\n-\n", edit == 4 ? "x" : "", said[1], edit == 6 ? "" : said[2] + '\n');
  }
  return ink + "-> END\n";
}

double milliseconds(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

std::string time_patch(std::size_t lines, std::size_t knot_lines) {
  const Story before = Story::from_source(source_of(lines, knot_lines, false));
  const Story after = Story::from_source(source_of(lines, knot_lines, true));
  DirectWorld world = direct(before).start();
  DirectFlow flow = world.spawn();
  flow.advance();
  for (int pick = 0; pick < 50; ++pick) flow.choose(0);
  std::string save;
  const double first_save = milliseconds([&] { save = flow.save_flow_state().json; });

  DirectFlow patched(after);
  double load = 1e9;
  double reload = 1e9;
  for (int round = 0; round < 4; ++round) {
    load = std::min(load, milliseconds([&] { patched.load_flow_state(save); }));
    reload = std::min(reload, milliseconds([&] { world.reload(after); }));
    world.reload(before);
  }
  const bool resumed = patched.status() == Status::Choosing && flow.status() == Status::Choosing;
  return fmt::format(
      R"({{"lines": {}, "knot_lines": {}, "first_save_ms": {:.2f}, "load_ms": {:.3f}, "reload_ms": {:.2f}, "bytes": {}, "resumed": {}}})",
      lines, knot_lines, first_save, load, reload, save.size(), resumed);
}

}  // namespace

int main() {
  fmt::print("[{}, {}, {}, {}]\n", time_patch(10'000, 50), time_patch(100'000, 50), time_patch(10'000, 10'000),
             time_patch(100'000, 100'000));
}
