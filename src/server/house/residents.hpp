#pragma once

// What the server keeps of a world or a flow while it is in memory.

#include <chrono>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <troupe/world.hpp>

#include "refusal.hpp"
#include "store/store.hpp"
#include "sync.hpp"

namespace troupe::server {

using Moment = std::chrono::steady_clock::time_point;

struct ResidentWorld {
  struct Entry {
    std::vector<Token> tokens;
    std::uint64_t commit = 0;  ///< The last to change it.
  };

  explicit ResidentWorld(std::string name) : name(std::move(name)) {}

  /// Call it before adding to a batch what was learnt before a suspension.
  void check_standing() const {
    if (abandoned) throw storage_failed();
  }

  const std::string name;
  Mutex mutex;  ///< Held while it is loaded or unloaded.
  std::optional<World> world;
  std::map<std::string, Entry> entries;
  std::map<std::string, FlowNumber> new_keys;  ///< Of flows that are not on the disk yet.
  Moment used;
  bool ready = false;
  bool gone = false;       ///< It is no longer in memory, so whoever waited for it must ask again.
  bool abandoned = false;  ///< It ran ahead of a commit that failed, so nothing that it says counts.
};

using WorldPtr = std::shared_ptr<ResidentWorld>;

struct ResidentFlow {
  ResidentFlow(FlowNumber number, WorldPtr world, FlowIdentity identity)
      : number(number), world(std::move(world)), identity(std::move(identity)) {}

  const FlowNumber number;
  const WorldPtr world;
  FlowIdentity identity;
  Mutex mutex;  ///< One request at a time has the flow. Its wakings do not wait for that.
  std::optional<Flow> flow;

  /// Clients' turn numbers rise across loads and imports, so they are counted apart from the runtime's `turn_id`.
  StoredTurn turn;
  std::optional<TurnId> turn_id;
  Status status = Status::Ready;
  std::size_t choices = 0;
  std::vector<Token> tokens;  ///< Those in its stored save.

  std::string request;                ///< What is asking for a turn, if anything is. A waking may come first.
  std::optional<std::string> answer;  ///< The body of the turn that it made.
  std::string unresumable;            ///< Why this story cannot go on from the stored save, which is then kept.
  bool rechecking = false;            ///< Its alarm is due, and the next record replaces that.
  bool gone = false;

  Moment used;
  std::list<ResidentFlow*>::iterator place;  ///< Among the flows in the order used.
};

using ResidentFlowPtr = std::shared_ptr<ResidentFlow>;

/// A flow in memory, for one request alone.
struct FlowLease {
  ResidentFlow* operator->() const { return resident.get(); }
  ResidentFlow& operator*() const { return *resident; }

  ResidentFlowPtr resident;
  Mutex::Lock lock;
};

}  // namespace troupe::server
