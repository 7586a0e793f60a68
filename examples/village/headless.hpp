#pragma once

#include <cstdint>
#include <optional>

#include "game.hpp"

namespace village {

struct HeadlessOptions {
  std::uint32_t ticks = 500;
  /// After this many ticks: save, tear the runtime down, load into a new one, and go on.
  std::optional<std::uint32_t> reload_at;
  bool json = false;
};

/// Plays as fast as it can, and prints what that took. Throws if the story faults.
void run_headless(const GameOptions& game_options, const HeadlessOptions& options);

}  // namespace village
