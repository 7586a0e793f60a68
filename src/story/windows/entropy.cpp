#include "story/entropy.hpp"

#include <random>

namespace troupe::story {

void draw_entropy(std::span<std::uint64_t> numbers) {
  std::random_device system("rand_s");
  for (std::uint64_t& number : numbers) number = std::uniform_int_distribution<std::uint64_t>()(system);
}

}  // namespace troupe::story
