#pragma once

#include <cstdint>
#include <string>

#include <troupe/check.hpp>

namespace troupe::cli {

/// Such as 1,200,000.
std::string with_commas(std::uint64_t number);

/// A report for a terminal. `play` is the command that each finding's `--seed` and `--replay` follow. Of what was not
/// reached it lists a few of each sort, unless it is to list `all`.
std::string summarize_check(const CheckReport& report, const std::string& play, bool all);

}  // namespace troupe::cli
