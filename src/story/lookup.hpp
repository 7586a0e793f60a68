#pragma once

#include <cstdint>

#include "story/layout.hpp"

namespace troupe::story {

/// The index that a map has for a key, or `none`.
std::uint32_t index_in(const auto& map, const auto& key) {
  const auto found = map.find(key);
  return found == map.end() ? none : found->second;
}

}  // namespace troupe::story
