#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include <troupe/events.hpp>

namespace troupe::actors {

class WorldCore;

/// A runtime's worlds that have yet to stop. Each is in the shard of the thread that made it, so threads that start and
/// stop their own worlds share no lock. Any thread may use it.
class WorldList {
public:
  /// Returns false once it is closed.
  bool add(const std::shared_ptr<WorldCore>& world);
  void remove(const WorldCore& world);
  /// In the order of their ids.
  std::vector<std::shared_ptr<WorldCore>> all();
  void close();

private:
  struct alignas(128) Shard {
    std::mutex mutex;
    std::map<WorldId, std::shared_ptr<WorldCore>> worlds;
    bool closed = false;
  };

  Shard& shard_of(const WorldCore& world);

  std::array<Shard, 64> shards_;
};

}  // namespace troupe::actors
