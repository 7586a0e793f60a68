// The loader of compiled stories, and then play.

#include "support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace troupe;
  const auto story = fuzz::unless_refused([&] { return Story::from_json(fuzz::as_text(data, size)); });
  if (story) fuzz::play(*story, size);
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
  return troupe::fuzz::mutate_json(data, size, room, seed);
}
