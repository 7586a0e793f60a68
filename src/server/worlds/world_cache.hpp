#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "refusal.hpp"
#include "worlds/resident_world.hpp"

namespace troupe::server {

class WorldCache;

/// A world that is being made, and that nobody else can see. Unless it is kept, it leaves nothing behind.
class WorldDraft {
public:
  WorldDraft(WorldCache& cache, WorldPtr world, KeyedMutex<std::string>::Lock name, ResidentWorld::Transaction all);
  WorldDraft(const WorldDraft&) = delete;
  WorldDraft& operator=(const WorldDraft&) = delete;
  ~WorldDraft();

  [[nodiscard]] ResidentWorld& world() const { return *world_; }
  /// Ends when the world, and all that has been done to it, is on the disk.
  Task<> keep();

private:
  WorldCache& cache_;
  WorldPtr world_;
  KeyedMutex<std::string>::Lock name_;
  ResidentWorld::Transaction all_;
  bool kept_ = false;
};

/// The store has every world and flow, and this has those in use. Whatever brings one into memory throws a `Refusal`
/// unless this node has its lease.
class WorldCache {
public:
  explicit WorldCache(Context& context) : context_(context) {}

  /// Null if there is no such world. It stays in memory while it is held, unless it is deleted or abandoned.
  Task<WorldPtr> find(std::string name);
  /// Null unless it is in memory.
  [[nodiscard]] const ResidentWorld* peek(const std::string& name) const;
  /// For a request, which sees the active version if the world can move to that quickly. Empty if there is no such
  /// world.
  Task<LockedWorld> open(std::string name);
  /// Null if the name is taken. With no `version`, it is of the active one.
  Task<std::unique_ptr<WorldDraft>> draft(std::string name, std::string story, std::optional<VersionNumber> version);
  /// Ends when the world is gone on the disk, along with the `receipt`. Its rows may take longer to erase.
  Task<> erase(std::string name, std::optional<Receipt> receipt);

  /// Has some of what is idle leave memory, and gives whether there may be more.
  bool evict_idle();
  /// Ends with all of a world on the disk, and none of it running.
  Task<> put_away(const std::string& name);
  Task<> close();

  void write_metrics(Exposition& out) const;

private:
  friend WorldDraft;

  [[nodiscard]] LeasePtr lease_of(const std::string& name) const;
  WorldPtr make(StoredWorld row, const LeasePtr& lease);
  Task<> judge_if_quick(WorldPtr world);
  void evict_idle_worlds(Moment before);
  static Task<> unload(WorldPtr world);

  Context& context_;
  std::unordered_map<std::string, WorldPtr> worlds_;
  KeyedMutex<std::string> names_;  // Held from looking in the store until the world is in memory.
  std::int64_t drafts_ = 0;
  Moment worlds_searched_;
};

Refusal no_such_world(const std::string& world);
Refusal world_exists(const std::string& world);

}  // namespace troupe::server
