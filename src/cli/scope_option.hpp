#pragma once

#include <map>
#include <string>

#include <CLI/CLI.hpp>

#include <troupe/policy.hpp>

namespace troupe::cli {

/// Adds `--scope`, which sets `policy` to the preset of that name.
inline void add_scope_option(CLI::App& command, WorldPolicy& policy, const std::string& usual) {
  static const std::map<std::string, WorldPolicy> presets{
      {"isolated", WorldPolicy::isolated()}, {"globals", WorldPolicy::globals()}, {"shared", WorldPolicy::shared()}};
  policy = presets.at(usual);
  const auto choose = [&policy](const std::string& name) { policy = presets.at(name); };
  command.add_option_function<std::string>("--scope", choose, "What the flows of a world share")
      ->check(CLI::IsMember({"isolated", "globals", "shared"}))
      ->default_str(usual);
}

}  // namespace troupe::cli
