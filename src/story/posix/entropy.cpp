#include "story/entropy.hpp"

#include <unistd.h>

#include <troupe/error.hpp>

namespace troupe::story {

void draw_entropy(std::span<std::uint64_t> numbers) {
  if (getentropy(numbers.data(), numbers.size_bytes()) != 0)
    throw Error(ErrorCode::Io, "the system gives no random numbers");
}

}  // namespace troupe::story
