#pragma once

#include <algorithm>

#include <boost/container/small_vector.hpp>

namespace troupe::actors {

class RegistryActor;

/// The registries that serve one step and nobody else, so that several calls are one atomic act: a pick's check and
/// its first action, or a binding that reaches several kinds. Only the step that has the world may hold any, so no two
/// steps can each hold what the other waits for.
class Holds {
public:
  Holds() = default;
  Holds(const Holds&) = delete;
  Holds& operator=(const Holds&) = delete;
  ~Holds() { release(); }

  [[nodiscard]] bool empty() const { return held_.empty(); }
  [[nodiscard]] bool contains(const RegistryActor& registry) const { return std::ranges::count(held_, &registry) > 0; }
  /// As that registry's actor.
  void add(RegistryActor& registry);
  void release() {
    if (!empty()) release_each();
  }

private:
  void release_each();

  boost::container::small_vector<RegistryActor*, 2> held_;
};

}  // namespace troupe::actors
