#pragma once

#include <list>
#include <memory>
#include <string>
#include <unordered_map>

#include <troupe/runtime.hpp>

#include "audience.hpp"
#include "committer.hpp"
#include "metrics.hpp"
#include "recorder.hpp"
#include "refusal.hpp"
#include "residents.hpp"
#include "server.hpp"

namespace troupe::server {

using WorldPtr = std::shared_ptr<ResidentWorld>;
using FlowPtr = std::shared_ptr<ResidentFlow>;

/// Every world and flow. The store has them all, and memory has those in use.
///
/// Memory runs ahead of the disk, so nothing is told to a client before `synced`. If a commit fails, all that
/// is in memory is abandoned, and comes back from the disk as it is asked for.
class House {
  struct Leave {
    void operator()(House* house) const;
    bool alone = false;
  };

public:
  /// Leave to use worlds and flows.
  using Visit = std::unique_ptr<House, Leave>;

  House(Loop& loop, const Options& options, Story story);

  Task<Visit> enter();
  /// Waits for the other visits to end, and keeps new ones waiting.
  Task<Visit> enter_alone();

  /// With `make`, a world that does not exist is made.
  Task<WorldPtr> world(std::string name, bool make = false);
  Task<FlowLease> flow(std::string world_name, FlowNumber number);
  /// Spawns a flow, which is stored with its first turn.
  Task<FlowLease> add_flow(WorldPtr world, FlowIdentity identity, SpawnOptions spawn);
  void delete_flow(ResidentFlow& flow);
  /// Throws unless another flow may be made.
  void check_room() const;
  /// Nothing unless the world has that flow.
  std::optional<FlowIdentity> identity(const std::string& world_name, FlowNumber number);

  /// Ends when all that the world has done so far is in the committer's hands.
  Task<> recorded(WorldPtr world);
  /// Ends when it is on the disk.
  Task<> synced(WorldPtr world);
  /// The stored recipes of those tokens that have one.
  std::vector<Recipe> recipes(const ResidentWorld& world, const std::vector<Token>& tokens);

  // These two are for a visitor that is alone.
  Task<> delete_world(std::string name);
  /// Flows and worlds are carried over as they next come into memory.
  Task<> replace_story(Story story);

  /// Starts to wake the stored flows that are due, and to evict what is idle. Call it often.
  void tidy();
  Task<> close();

  void write_metrics(Exposition& out);
  [[nodiscard]] const Story& story() const { return story_; }

  Loop& loop;
  const Options& options;
  const std::unique_ptr<Store> store;
  Metrics metrics;
  Audience audience;
  Committer committer;
  Runtime runtime;
  Recorder recorder;

private:
  Task<> load(WorldPtr world);
  Task<> load(FlowPtr flow);
  Task<> carry_over(FlowPtr flow);
  FlowPtr admit(FlowNumber number, const WorldPtr& world, FlowIdentity identity);
  void forget(ResidentFlow& flow);
  void forget(ResidentWorld& world);
  void committed(const Batch& batch, bool failed);

  Task<> wake_due();
  Task<> recheck(InWorld<FlowNumber> due, Tally running);
  Task<> evict(FlowPtr flow, Tally running);
  Task<> evict(WorldPtr world);
  Task<> unload(WorldPtr world);
  Task<> unload_all();

  Story story_;
  Totals totals_;  // With what is still to be committed.
  std::unordered_map<std::string, WorldPtr> worlds_;
  std::unordered_map<FlowNumber, FlowPtr> flows_;
  std::list<ResidentFlow*> by_use_;  // The least recently used first.
  std::set<FlowNumber> deleting_;    // The store still has these.

  std::size_t visits_ = 0;
  bool reserved_ = false;  // Somebody is alone, or waits to be.
  Signal door_;

  std::size_t rechecks_ = 0;
  Signal rechecked_;
  bool waking_ = false;
  bool closing_ = false;
  std::size_t evictions_ = 0;
  Moment worlds_tidied_;
  Moment failed_at_;
};

Refusal no_such_flow(const std::string& world, FlowNumber flow);
Refusal no_such_world(const std::string& world);

}  // namespace troupe::server
