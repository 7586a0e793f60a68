#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "context.hpp"
#include "locks.hpp"
#include "worlds/resident_flow.hpp"

namespace troupe::server {

/// A world while it is in memory, when nothing else changes its rows in the store.
///
/// Memory runs ahead of the disk, so nothing is told to a client before `synced`. If a commit fails, the world is
/// abandoned, and comes back from the disk when it is next asked for.
class ResidentWorld : public std::enable_shared_from_this<ResidentWorld> {
public:
  enum class State : std::uint8_t {
    Stopped,  ///< The runtime does not have it.
    Running,
    Gone,  ///< It has left memory, been deleted or been abandoned, so whoever waited for it must look again.
  };

  /// While one lasts, all that the world does goes into one commit, and its `synced` waits.
  class Transaction {
  public:
    Transaction() = default;
    Transaction(ChangeQueue& queue, Mutex::Lock lock);

    void end();

  private:
    Mutex::Lock lock_;
    std::unique_ptr<ChangeQueue, void (*)(ChangeQueue*)> queue_{nullptr, nullptr};
  };

  /// It calls `on_gone` once. It is abandoned when its lease ends, if it needs one.
  static std::shared_ptr<ResidentWorld> make(Context& context, StoredWorld row, const LeasePtr& lease,
                                             std::function<void()> on_gone);
  ResidentWorld(Context& context, StoredWorld row, LeasePtr lease, std::function<void()> on_gone);

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] const StoredWorld& row() const { return row_; }
  [[nodiscard]] std::size_t flow_count() const { return flows_.size(); }
  /// These two are for a world that has been started.
  [[nodiscard]] const World& runtime() const { return runtime_.value(); }
  [[nodiscard]] const StoryVersion& version() const { return *version_; }

  // For a task that shares `access`.

  /// Does nothing if it is running.
  Task<> start();
  /// A flow of it in any state but gone; or nothing. Throws a `Refusal` if too many are waiting for that one.
  Task<LockedFlow> lock_flow(FlowNumber number, std::size_t most_waiting = std::numeric_limits<std::size_t>::max());
  Task<LockedFlow> add_flow(FlowIdentity identity, SpawnOptions options);
  /// The stored recipes of those tokens that have one.
  Task<std::vector<Recipe>> recipes(std::vector<Token> tokens);
  /// A task that has one must take no flow's lock.
  Task<Transaction> begin_transaction();

  // For a task that has `access` alone.

  /// Ends with all of it on the disk, and no flow in memory.
  Task<> stop();
  /// Makes it gone, and drops any change that no commit has taken.
  void abandon();

  // For any task.

  /// Null unless the flow is in memory.
  [[nodiscard]] const FlowIdentity* identity(FlowNumber number) const;
  void evict_soon(ResidentFlow& flow);
  /// Evicts its flows a few at a time, so that `stop` will be quick. The task must not hold `access`.
  Task<> evict_flows();
  /// Ends when all that the runtime has done so far is among the changes.
  Task<> recorded();
  /// Ends when the changes so far are on the disk. Throws a `Refusal` if they never will be.
  Task<> synced() { return queue_->synced(); }
  /// Both of those.
  Task<> flushed();

  /// The changes to add to, until the caller next suspends.
  Changes& changes() { return queue_->changes(); }
  void write_row(StoredWorld row);
  void write_deletion();
  /// For a change to a flow's state.
  FlowWrite& write_flow(FlowNumber number);
  void write_recipes(const std::vector<Recipe>& recipes);
  /// For a world that is stopped.
  void replace_entries(const Entries& stored, const Entries& now);
  /// The tokens in one stored save or entry become `now`.
  void replace_tokens(std::vector<Token>& held, const std::vector<Token>& now);
  /// The token has come back into memory, so it must not be collected for having left.
  void retain(const Token& token) { queue_->retain(token); }
  [[nodiscard]] bool changed_since(const std::string& entry, std::uint64_t commit) const;

  Context& context;
  SharedMutex access;
  KeyedMutex<std::string> keys;  ///< Held from looking for a key until its new flow is on the disk.
  Mutex judging;                 ///< Held while it is tried on another version, and moved.
  Mutex converting;              ///< Held while its flows are converted after that.
  /// While it is set, it gains the number of each flow whose state changes, and 0 when an entry does.
  std::optional<std::set<FlowNumber>> changed;
  /// The last activation for which it was found too large for a request to wait for its trial.
  std::int64_t too_large_for = 0;
  Moment used;  ///< By a request or a waking. One that was only moved soon leaves memory again.

private:
  friend ResidentFlow;

  struct Record;
  struct Entry {
    std::vector<Token> tokens;
    std::uint64_t commit = 0;  ///< The last to change it.
  };

  Task<Entries> entries_for_version();
  Task<> write_random_seed();
  Journal journal();
  void apply(Record& record);
  void write_entry(const std::string& name, Saved saved, std::uint64_t commit);
  void note_change(FlowNumber flow);
  Task<> evict(std::shared_ptr<ResidentWorld> self, std::shared_ptr<ResidentFlow> flow);
  void forget(const ResidentFlow& flow);
  void drop_flows();

  StoredWorld row_;
  bool deleted_ = false;
  State state_ = State::Stopped;
  std::function<void()> on_gone_;
  std::shared_ptr<ChangeQueue> queue_;
  Mutex starting_;
  Mutex transacting_;
  VersionPtr version_;
  std::optional<World> runtime_;
  std::map<std::string, Entry> entries_;
  std::unordered_map<FlowNumber, std::shared_ptr<ResidentFlow>> flows_;
};

using WorldPtr = std::shared_ptr<ResidentWorld>;

/// A world in memory, and a share of its `access`.
struct LockedWorld {
  ResidentWorld* operator->() const { return world.get(); }
  ResidentWorld& operator*() const { return *world; }
  explicit operator bool() const { return world != nullptr; }

  WorldPtr world;
  SharedMutex::Lock lock;
};

}  // namespace troupe::server
