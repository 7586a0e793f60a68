#pragma once

#include <array>
#include <cstdint>

namespace troupe::vm {

/// Knuth's subtractive generator, with the seeding and the lags that make it give the same numbers as
/// a seeded `System.Random` in .NET, which ink's reference runtime uses.
class SubtractiveRandom {
public:
  explicit SubtractiveRandom(std::int32_t seed);

  /// From 0 to 2^31 - 2.
  std::int32_t next();

private:
  static constexpr std::uint32_t size = 55;

  std::array<std::int32_t, size> table_;
  std::uint32_t position_ = 0;
};

/// Which of `length` items a shuffle shows on its `visit`th visit, counted from 0.
std::int32_t shuffled_index(std::uint32_t seed, std::int32_t visit, std::int32_t length);

}  // namespace troupe::vm
