#pragma once

#include <cstddef>
#include <string>

#include "game.hpp"

namespace village {

/// Sums up a run, so that two can be compared: every line said, every variable and every entity.
class StateHash {
public:
  void hear(const Villager& speaker, const troupe::Turn& turn);

  /// What was heard, with the game as it now stands, in hexadecimal.
  [[nodiscard]] std::string with(const Game& game) const;

private:
  std::size_t heard_ = 0;
};

}  // namespace village
