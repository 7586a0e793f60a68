// Times the compiler on a story, and on one generated from ten copies of it. Prints one line of JSON.
// `all` runs this beside its peers.

#include <algorithm>
#include <cctype>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <malloc.h>
#include <new>
#include <set>
#include <string>
#include <vector>

#include <fmt/core.h>

#include <troupe/compile.hpp>

#include "compiler/compiler.hpp"
#include "story/builtins.hpp"
#include "story/files.hpp"
#include "story/utf8.hpp"

namespace {

bool counting = false;  // Counting misses the cache, so it is off while a run is timed.
std::size_t heap_bytes = 0;
std::size_t peak_heap_bytes = 0;

void* counted(void* block) {
  if (block == nullptr) throw std::bad_alloc();
  if (counting) heap_bytes += malloc_usable_size(block);
  peak_heap_bytes = std::max(peak_heap_bytes, heap_bytes);
  return block;
}

[[TROUPE_NOINLINE]] void release(void* block) {
  if (counting) heap_bytes -= malloc_usable_size(block);
  std::free(block);
}

/// The names of the knots and the globals, which copies of a story cannot share.
std::set<std::string> story_wide_names(const troupe::story::Tree& tree) {
  std::set<std::string> names;
  for (const auto& knot : tree.root.named) {
    names.emplace(knot->name);
    for (const troupe::story::Node& node : knot->content) {
      const auto* assignment = std::get_if<troupe::story::Assignment>(&node.value);
      if (assignment != nullptr && assignment->global) names.emplace(assignment->name);
    }
  }
  return names;
}

std::string renamed(const std::string& story, const std::set<std::string>& names, int copy) {
  std::string text;
  std::string word;
  for (const char next : story + '\n') {
    if (std::isalnum(static_cast<unsigned char>(next)) != 0 || next == '_') {
      word += next;
    } else {
      text += word + (names.contains(word) ? std::to_string(copy) : "") + next;
      word.clear();
    }
  }
  return text;
}

struct Measured {
  std::string source;
  std::vector<double> milliseconds;
  std::size_t peak_bytes = 0;

  void weigh(const std::filesystem::path& name, const troupe::CompileOptions& options) {
    peak_heap_bytes = heap_bytes = 0;
    counting = true;
    troupe::compile_text(source, name, options);
    counting = false;
    peak_bytes = peak_heap_bytes;
  }

  void run(const std::filesystem::path& name, const troupe::CompileOptions& options) {
    const auto start = std::chrono::steady_clock::now();
    troupe::compile_text(source, name, options);
    const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    milliseconds.push_back(taken.count());
  }

  [[nodiscard]] std::string json() const {
    return fmt::format(R"({{"milliseconds": {:.3f}, "peak_bytes": {}}})", std::ranges::min(milliseconds), peak_bytes);
  }
};

}  // namespace

void* operator new(std::size_t size) { return counted(std::malloc(size)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return counted(memalign(static_cast<std::size_t>(alignment), size));
}
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { release(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { release(block); }
void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept { release(block); }

int main(int argc, char** argv) try {
  if (argc != 2) {
    fmt::print(stderr, "usage: compile_bench STORY.ink\n");
    return 2;
  }
  Measured story{std::string(troupe::story::without_byte_order_mark(troupe::story::read_file(argv[1], {})))};
  const std::set<std::string> names = story_wide_names(troupe::compiler::compile(story.source, argv[1], {}).tree);
  std::vector<std::string> copies;
  Measured tenfold;
  for (int copy = 0; copy < 10; ++copy) {
    copies.push_back(renamed(story.source, names, copy));
    tenfold.source += fmt::format("INCLUDE {}\n", copy);
  }
  const troupe::CompileOptions from_copies{
      .resolver = [&](const std::filesystem::path& path) { return copies.at(std::stoul(path.string())); }};

  story.weigh(argv[1], {});
  tenfold.weigh("tenfold.ink", from_copies);
  // Taking turns spreads any other load on the machine over both.
  for (int round = 0; round < 20; ++round) {
    for (int run = 0; run < 5; ++run) story.run(argv[1], {});
    for (int run = 0; run < 5; ++run) tenfold.run("tenfold.ink", from_copies);
  }
  fmt::print("{{\"story\": {}, \"tenfold\": {}}}\n", story.json(), tenfold.json());
} catch (const troupe::Error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
