#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>

#include "check/fingerprint.hpp"

namespace troupe::checker {

/// Narrows a sweep to the states in which some group of slots holds something new, for the place that the flows are at.
/// Each group admits only so many at one depth, so one that takes ever new values cannot crowd out the others.
class Projection {
public:
  Projection(std::vector<std::vector<Slot>> groups, std::size_t width)
      : groups_(std::move(groups)), width_(width), admitted_(groups_.size()) {}

  /// Of the sandbox's state. No depth may be less than the last.
  bool admits(Fingerprinter& fingerprint, std::uint32_t depth);
  [[nodiscard]] std::size_t bytes() const { return 3 * seen_.bucket_count() * sizeof(std::uint64_t); }

private:
  std::vector<std::vector<Slot>> groups_;
  std::size_t width_;
  std::vector<std::size_t> admitted_;  // By group, at this depth.
  std::uint32_t depth_ = 0;
  boost::unordered_flat_set<std::uint64_t> seen_;
};

}  // namespace troupe::checker
