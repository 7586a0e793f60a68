#include "check/projection.hpp"

#include <algorithm>

#include "story/hash.hpp"

namespace troupe::checker {

bool Projection::admits(Fingerprinter& fingerprint, std::uint32_t depth) {
  if (std::exchange(depth_, depth) != depth) std::ranges::fill(admitted_, 0);
  bool is_new = false;
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    if (admitted_[group] == width_ || !seen_.insert(story::mix(group, fingerprint.projected(groups_[group]))).second)
      continue;
    ++admitted_[group];
    is_new = true;
  }
  return is_new;
}

}  // namespace troupe::checker
