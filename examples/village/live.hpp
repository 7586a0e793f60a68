#pragma once

#include <filesystem>

#include "game.hpp"

namespace village {

/// Plays in the terminal until the player quits. The calling thread reads keys and draws; the game has its own.
void run_live(const GameOptions& options, const std::filesystem::path& save_file);

}  // namespace village
