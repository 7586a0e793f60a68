#pragma once

#include <string>
#include <vector>

#include "worlds/world_cache.hpp"

namespace troupe::server {

/// Brings stored worlds to their stories' active versions. What is left to do is in the store, so a restart goes on.
class Mover {
public:
  Mover(Context& context, WorldCache& worlds) : context_(context), worlds_(worlds) {}

  /// Ends when each of a story's worlds has moved and had its flows converted, or is held back.
  /// It asks the other nodes to move those that they have.
  Task<> settle_story(std::string story);
  /// The same for every story that needs it, and for each world whose obstacle has changed. It leaves those
  /// of other nodes to them.
  Task<> settle_all();

private:
  /// One pass over some worlds.
  struct Pass {
    bool asks_others = false;
    bool left_some = false;
  };

  Task<> settle_story(std::string story, Pass pass);
  Task<> settle_worlds(const std::vector<StoredWorld>& rows, Pass& pass);
  Task<> settle_world(const StoredWorld& row, Pass& pass);
  Task<bool> settle_own_world(const StoredWorld& row);
  Task<HttpResponse> settle_elsewhere(const StoredWorld& row);

  Context& context_;
  WorldCache& worlds_;
};

}  // namespace troupe::server
