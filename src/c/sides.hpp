#pragma once

// C names a flow by its id in both kinds of world. These two give them the same shape, so that one generic lambda can
// make a request of either.

#include <string>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include <troupe/direct.hpp>
#include <troupe/troupe.h>
#include <troupe/world.hpp>

#include "c/arguments.hpp"

namespace troupe::c {

[[noreturn]] void refuse_missing_flow(troupe_flow_id flow);

/// A direct world, with the flows that a C++ host would hold itself.
class DirectSide {
public:
  explicit DirectSide(DirectWorld started) : world(std::move(started)) {}

  DirectFlow& flow(troupe_flow_id id) {
    if (last_flow_ == nullptr || id != last_id_) look_up(id);
    return *last_flow_;
  }

  [[nodiscard]] std::optional<troupe_flow_id> find(std::string_view key) const;
  /// Oldest first.
  [[nodiscard]] std::vector<troupe_flow_id> flows() const;
  troupe_flow_id spawn(const SpawnOptions& options) { return keep(world.spawn(options)); }
  void despawn(troupe_flow_id id);
  LoadResult load(std::string_view save, const LoadOptions& options);

  DirectWorld world;
  int calls = 0;  ///< Under way, one inside another.

private:
  void look_up(troupe_flow_id id);
  troupe_flow_id keep(DirectFlow flow);

  boost::unordered_flat_map<troupe_flow_id, DirectFlow> flows_;
  boost::unordered_flat_map<std::string, troupe_flow_id> keys_;
  // Most steps are of the same flow as the last. Each change to `flows_` clears this.
  DirectFlow* last_flow_ = nullptr;
  troupe_flow_id last_id_ = TROUPE_NO_FLOW;
};

/// All of it is inline, so that a build without the actors links none.
struct ThreadedSide {
  [[nodiscard]] Flow flow(troupe_flow_id id) const {
    std::optional<Flow> found = world.find(FlowId{id});
    if (!found) refuse_missing_flow(id);
    return std::move(*found);
  }

  [[nodiscard]] std::optional<troupe_flow_id> find(std::string_view key) const {
    const std::optional<Flow> found = world.find(key);
    return found ? std::optional(id_of(found->id())) : std::nullopt;
  }

  [[nodiscard]] std::vector<troupe_flow_id> flows() const {
    std::vector<troupe_flow_id> ids;
    for (const Flow& one : world.flows()) ids.push_back(id_of(one.id()));
    return ids;
  }

  troupe_flow_id spawn(const SpawnOptions& options) const { return id_of(world.spawn(options).id()); }
  Future<void> despawn(troupe_flow_id id) const { return flow(id).despawn(); }
  Future<LoadResult> load(std::string_view save, const LoadOptions& options) const {
    return world.load(std::string(save), options);
  }

  World world;
};

template <class Side>
concept Direct = std::same_as<std::remove_cvref_t<Side>, DirectSide>;

}  // namespace troupe::c
