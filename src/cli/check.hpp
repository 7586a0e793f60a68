#pragma once

#include <filesystem>
#include <optional>

#include "check_world.hpp"

namespace troupe::cli {

struct CheckCommand {
  std::filesystem::path story;
  CheckWorld world;
  double seconds = 10;
  std::optional<std::uint64_t> states;
  std::optional<unsigned> threads;
  std::uint32_t megabytes = 1024;
  std::optional<std::uint64_t> plays;
  std::optional<std::filesystem::path> html;
  std::optional<std::filesystem::path> junit;
  std::optional<std::filesystem::path> lcov;
  bool random = false;
  bool no_traps = false;
  bool unreached = false;
  bool json = false;
};

/// Runs `troupe check`, and gives its exit status.
int check(const CheckCommand& command);

}  // namespace troupe::cli
