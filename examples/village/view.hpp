#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <vector>

#include "game.hpp"

namespace village {

/// Turns a game into rows of coloured text. It belongs to the simulation thread.
class View {
public:
  void hear(const Villager& speaker, const troupe::Turn& turn);

  // Each of these replaces the notice above the keys.
  void announce(const std::string& headline);
  void announce(const std::string& headline, const troupe::LoadResult& loaded);
  void complain(const std::string& message);

  /// At most `height` rows.
  [[nodiscard]] std::vector<std::string> draw(const Game& game, std::size_t height) const;

private:
  std::deque<std::string> talk_;
  std::vector<std::string> notice_;
  std::size_t stale_picks_ = 0;
};

}  // namespace village
