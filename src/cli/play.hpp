#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "stubs.hpp"

namespace troupe::cli {

struct PlayCommand {
  std::filesystem::path story;
  std::optional<std::int32_t> seed;
  std::optional<std::filesystem::path> save;
  std::optional<std::filesystem::path> load;
  std::string recovery_knot;
  std::vector<std::filesystem::path> locales;
  Stubs stubs;
  bool drop_carried = false;
  bool by_line = false;
  bool json = false;
};

/// Runs `troupe play`, and gives its exit status.
int play(const PlayCommand& command);

}  // namespace troupe::cli
