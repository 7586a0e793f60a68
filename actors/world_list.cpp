#include "actors/world_list.hpp"

#include <algorithm>

#include "actors/world_core.hpp"

namespace troupe::actors {

WorldList::Shard& WorldList::shard_of(const WorldCore& world) { return shards_[world.made_by % shards_.size()]; }

bool WorldList::add(const std::shared_ptr<WorldCore>& world) {
  Shard& shard = shard_of(*world);
  const std::scoped_lock lock(shard.mutex);
  if (!shard.closed) shard.worlds.emplace(world->id, world);
  return !shard.closed;
}

void WorldList::remove(const WorldCore& world) {
  Shard& shard = shard_of(world);
  const std::scoped_lock lock(shard.mutex);
  shard.worlds.erase(world.id);
}

std::vector<std::shared_ptr<WorldCore>> WorldList::all() {
  std::vector<std::shared_ptr<WorldCore>> found;
  for (Shard& shard : shards_) {
    const std::scoped_lock lock(shard.mutex);
    for (const auto& [id, world] : shard.worlds) found.push_back(world);
  }
  std::ranges::sort(found, {}, [](const std::shared_ptr<WorldCore>& world) { return world->id; });
  return found;
}

void WorldList::close() {
  for (Shard& shard : shards_) {
    const std::scoped_lock lock(shard.mutex);
    shard.closed = true;
  }
}

}  // namespace troupe::actors
