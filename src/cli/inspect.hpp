#pragma once

#include <filesystem>
#include <optional>

#include <troupe/policy.hpp>

namespace troupe::cli {

struct InspectCommand {
  std::filesystem::path save;
  std::optional<std::filesystem::path> story;
  std::optional<WorldPolicy> policy;
  bool check = false;
  bool json = false;
};

/// Runs `troupe inspect`, and gives its exit status.
int inspect(const InspectCommand& command);

/// Returns what `read` does. If that finds a save unfit, the error names the file.
auto naming_save(const std::filesystem::path& path, const auto& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw Error(error.code(), path.string() + ": " + error.what());
  }
}

}  // namespace troupe::cli
