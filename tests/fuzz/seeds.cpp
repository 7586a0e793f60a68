// Writes each fuzzer's first inputs, from the tests' stories and golden saves, into a folder of its name.

#include <fstream>

#include <fmt/core.h>

#include <troupe/translation.hpp>

#include "support.hpp"

namespace {

using namespace troupe;
namespace fs = std::filesystem;

void write_seed(const fs::path& folder, const std::string& bytes) {
  fs::create_directories(folder);
  std::ofstream(folder / fmt::format("seed-{:x}", std::hash<std::string>{}(bytes)), std::ios::binary) << bytes;
}

void write_saves(const fs::path& folder, const fs::path& story, char number) {
  for (const auto& beside : fs::directory_iterator(story.parent_path())) {
    if (beside.path().extension() == ".json") write_seed(folder, number + read_save(beside));
  }
  auto world = fuzz::unless_refused([&] { return fuzz::world_for(Story::load(story)); });
  if (!world) return;
  DirectFlow flow = world->spawn();
  for (std::size_t draw = 1; draw < 24 && fuzz::step(flow, draw); ++draw)
    write_seed(folder, number + (draw % 2 == 0 ? world->save() : flow.save_flow_state()).json);
}

void write_catalogs(const fs::path& folder) {
  use_po_catalogs();
  for (const char* file : {"fr.xlf", "ru.csv"}) {
    const MessageCatalog catalog = MessageCatalog::load(fuzz::translated_example() / file);
    char number = 0;
    for (const char* name : fuzz::catalog_names) write_seed(folder, number++ + catalog.to_text(name));
    for (std::size_t entry = 0; entry < catalog.entries.size(); ++entry)
      write_seed(folder, static_cast<char>(catalog.entries.size() + entry) + catalog.entries[entry].translation);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    fmt::print(stderr, "usage: fuzz_seeds FOLDER\n");
    return 2;
  }
  const fs::path folder = argv[1];
  write_catalogs(folder / "catalog");
  for (const char* unseeded : {"c_api", "requests"}) fs::create_directories(folder / unseeded);
  char number = 0;
  for (const fs::path& story : fuzz::test_stories()) {
    write_seed(folder / "source", read_save(story));
    write_seed(folder / "story", compile_file(story).json);
    write_saves(folder / "save", story, number++);
  }
}
