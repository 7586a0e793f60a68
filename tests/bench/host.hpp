#pragma once

// What the jobs of features.cpp ask of a host. Each interface has a host class, with the same members:
//
// - `Story`, with `load`, `compile` and `translate` to make one;
// - `builder`, which describes a world;
// - `Cast`, the flows of one world, which all take a step together.

#include <cstdint>
#include <stdexcept>

namespace bench {

/// What a world needs beside its story.
struct Setup {
  bool shares = false;  ///< Its flows share their variables.
  bool timers = false;
  bool binds_add = false;
  bool cues_sound = false;
};

/// What a cast does with an offer of choices.
enum class Answer : std::uint8_t {
  PickFirst,
  Interrupt,  ///< With the knot `aside`.
  None,
};

inline void require(bool holds, const char* problem) {
  if (!holds) throw std::runtime_error(problem);
}

}  // namespace bench
