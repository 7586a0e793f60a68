#pragma once

#include <cstdint>

namespace troupe {

/// Where a piece of story state lives.
enum class Scope : std::uint8_t {
  World,  ///< One copy, which every flow of the world reads and writes.
  Local,  ///< A private copy in each flow.
};

}  // namespace troupe
