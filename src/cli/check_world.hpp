#pragma once

// The flags that say what world is checked. `troupe play --replay` takes the same, to make that world again.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <troupe/check.hpp>
#include <troupe/direct.hpp>

namespace troupe::cli {

struct CheckWorld {
  /// The flags as they would be typed, each after a space.
  [[nodiscard]] std::string flags() const;
  /// Fills in the flows, stubs and assertions, and gives the builder. An external whose result is used, and that
  /// nothing serves, gets a stub with no values.
  WorldBuilder<DirectWorld> describe(const Story& story, CheckOptions& options) const;

  std::optional<std::uint32_t> flows;
  std::vector<std::string> starts;
  std::vector<std::string> assertions;
  std::vector<std::string> stubs;  ///< Each is `NAME=V1,V2`.
  std::string scope;               ///< As it was typed, or empty.
  WorldPolicy policy;
};

/// A word as a shell would need it.
std::string shell_word(const std::string& word);

}  // namespace troupe::cli
