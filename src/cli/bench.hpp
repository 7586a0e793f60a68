#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include <troupe/policy.hpp>

#include "stubs.hpp"

namespace troupe::cli {

struct BenchCommand {
  std::filesystem::path story;
  std::uint32_t plays = 1000;
  std::uint32_t turns = 100;
  std::uint32_t flows = 0;    ///< 0 for one flow if one thread makes each call, or else for up to 1,000.
  std::uint32_t threads = 0;  ///< 0 for one a core.
  bool direct = false;
  bool get = false;         ///< Actors, with one thread that waits for each step.
  bool reuse_turn = false;  ///< Only with `direct`.
  bool world_each = false;
  WorldPolicy policy;
  Stubs stubs;
  std::vector<std::filesystem::path> locales;
  std::uint32_t idle = 0;
  std::uint32_t idle_turns = 1;
  bool json = false;
};

/// Runs `troupe bench`, and gives its exit status.
int bench(const BenchCommand& command);

}  // namespace troupe::cli
