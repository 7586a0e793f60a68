#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "house/house.hpp"

namespace troupe::server {

/// What a story would make of everything that is stored.
struct StoryPreview {
  std::uint64_t flows = 0;
  std::uint64_t approximate = 0;
  std::uint64_t unresumable = 0;
  std::map<std::string, std::uint64_t> unresumable_by_knot;
  std::map<std::string, std::uint64_t> losses;  ///< The first hundred kinds, each with how many saves it befalls.
};

/// It changes nothing, and turns go on meanwhile.
Task<StoryPreview> preview_stored(House& house, Story story);

}  // namespace troupe::server
