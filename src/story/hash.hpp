#pragma once

// Saves hold the results of these, so they can never change.

#include <cstdint>
#include <string_view>

namespace troupe::story {

/// SipHash-1-3 with a zero key.
std::uint64_t hash_bytes(std::string_view bytes);

/// Folds one more number into a hash.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t more) {
  hash = (hash + 0x9E3779B97F4A7C15) * 0xBF58476D1CE4E5B9 + more;
  hash = (hash ^ (hash >> 31)) * 0x94D049BB133111EB;
  return hash ^ (hash >> 29);
}

}  // namespace troupe::story
