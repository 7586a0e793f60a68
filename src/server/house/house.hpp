#pragma once

#include <list>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>

#include <troupe/runtime.hpp>

#include "house/audience.hpp"
#include "house/door.hpp"
#include "house/edition.hpp"
#include "house/recorder.hpp"
#include "house/residents.hpp"
#include "metrics.hpp"
#include "options.hpp"
#include "refusal.hpp"
#include "store/committer.hpp"

namespace troupe::server {

/// Every world and flow. The store has them all, and memory has those in use.
///
/// Memory runs ahead of the disk, so nothing is told to a client before `synced`. If a commit fails, all that
/// is in memory is abandoned, and comes back from the disk as it is asked for.
class House {
public:
  House(Loop& loop, const Options& options, Edition edition);

  // These are for a visitor that has come through the door.

  /// With `make`, a world that does not exist is made.
  Task<WorldPtr> world(std::string name, bool make = false);
  /// Nothing unless the world has that flow.
  Task<std::optional<FlowLease>> find_flow(std::string world_name, FlowNumber number);
  /// Spawns a flow, which is stored with its first turn.
  Task<FlowLease> add_flow(WorldPtr world, FlowIdentity identity, SpawnOptions spawn);
  void delete_flow(ResidentFlow& flow);
  /// Ends when all that the world has done so far is in the committer's hands.
  Task<> recorded(WorldPtr world);
  /// Ends when it is on the disk.
  Task<> synced(WorldPtr world);

  // These go through the door themselves.

  Task<> delete_world(std::string name);
  /// Serves another story. Flows and worlds are carried over as they next come into memory.
  Task<> publish(Edition edition);
  /// Takes some of what is idle out of memory, and gives whether there may be more.
  Task<bool> evict_idle();
  Task<> close();

  /// Throws unless another flow may be made.
  void check_room() const;
  /// Nothing unless the world has that flow.
  std::optional<FlowIdentity> identity(const std::string& world_name, FlowNumber number);
  /// The stored recipes of those tokens that have one.
  std::vector<Recipe> recipes(const ResidentWorld& world, const std::vector<Token>& tokens);

  [[nodiscard]] const Story& story() const { return story_; }
  /// The story's `version`, and the `error` that kept the latest edit out.
  [[nodiscard]] boost::json::object story_status() const;
  void refuse_edit(std::string error);
  void write_metrics(Exposition& out);

  Loop& loop;
  const Options& options;
  const std::unique_ptr<Store> store;
  Door door;
  Metrics metrics;
  Audience audience;
  Committer committer;
  Runtime runtime;
  Recorder recorder;

private:
  void take_up(Edition edition);
  void committed(const Batch& batch);
  void abandon_all();

  // arrivals.cpp
  Task<> load(WorldPtr world);
  Task<> load(ResidentFlowPtr flow);
  Task<> carry_over(ResidentFlowPtr flow);
  ResidentFlowPtr admit(FlowNumber number, const WorldPtr& world, FlowIdentity identity);

  // departures.cpp
  std::vector<Task<>> idle_flows(Moment before);
  std::vector<Task<>> idle_worlds(Moment before);
  Task<> evict(ResidentFlowPtr flow);
  Task<> unload(WorldPtr world);
  Task<> unload_all();
  void forget(ResidentFlow& flow);

  Story story_;
  std::uint64_t version_ = 0;
  std::string edit_error_;

  Totals totals_;  // With what is still to be committed.
  std::unordered_map<std::string, WorldPtr> worlds_;
  std::unordered_map<FlowNumber, ResidentFlowPtr> flows_;
  std::list<ResidentFlow*> by_use_;  // The least recently used first.
  std::set<FlowNumber> deleting_;    // The store still has these.
  Moment worlds_searched_;
};

Refusal no_such_world(const std::string& world);

}  // namespace troupe::server
