#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include <troupe/kind.hpp>

#include "core/roots.hpp"

namespace troupe::detail {

/// The handles inside one kind's resources. Each is no root, but a link from its resource, which the collector follows.
/// A copy of one is a root, and so is one that has been moved out. Nothing here throws.
class InnerHandles {
public:
  InnerHandles(const ErasedKind& kind, std::shared_ptr<RootSink> roots) : kind_(kind), roots_(std::move(roots)) {}

  /// Asks the kind what a resource holds now, and tells the collector if that has changed.
  void update(Token holder, const void* resource);
  /// The resource has left its registry, or been destroyed.
  void release(Token holder);
  /// The same for one that the collector has swept, and so has forgotten.
  void forget(Token holder);

  [[nodiscard]] bool any_in(std::uint64_t id) const { return holds_.contains(id); }

private:
  class Adopter;
  using Holds = std::vector<std::shared_ptr<Hold>>;  // In the order of their tokens, and then of their addresses.

  void replace(Token holder, Holds now);

  const ErasedKind& kind_;
  std::shared_ptr<RootSink> roots_;
  boost::unordered_flat_map<std::uint64_t, Holds> holds_;  // Only for resources that have any.
};

}  // namespace troupe::detail
