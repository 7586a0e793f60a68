// The loaders of Troupe's saves and of ink's, and then play. The first byte picks one of the tests' stories.

#include "support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace troupe;
  static const std::vector<Story> stories = [] {
    std::vector<Story> all;
    for (const std::filesystem::path& path : fuzz::test_stories()) all.push_back(Story::load(path));
    return all;
  }();
  if (size == 0) return 0;
  const std::string_view save = fuzz::as_text(data + 1, size - 1);
  fuzz::unless_refused([&] { return summarize_save(save); });
  auto world = fuzz::unless_refused([&] { return fuzz::world_for(stories[*data % stories.size()]); });
  auto game = world ? fuzz::unless_refused([&] { return world->load(save); }) : std::nullopt;
  if (!game) return 0;
  (void)game->loaded.losses();
  for (DirectFlow& flow : game->flows) fuzz::play(flow, size);
  world->load(world->save().json);
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
  return troupe::fuzz::mutate_json(data, size, room, seed, 1);
}
