#pragma once

#include <string>
#include <string_view>

#include <troupe/limits.hpp>

#include "story/tree.hpp"

namespace troupe::story {

inline constexpr int oldest_ink_version = 18;
inline constexpr int newest_ink_version = 21;

/// Reads compiled ink. Throws an `Error` that names the place in the JSON.
Tree read_json(std::string_view json, const LoadLimits& limits);

/// Writes compiled ink, with the directives under the key `troupe`, which other runtimes ignore. Throws `Limit`.
std::string write_json(const Tree& tree, const LoadLimits& limits = {});

}  // namespace troupe::story
