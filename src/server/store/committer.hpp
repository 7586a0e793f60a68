#pragma once

// Group commit. Each world's changes gather in a queue of its own, and every commit takes the front of each queue.
// So a world with a great deal to write delays the others by one part at most.

#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "store/lease.hpp"
#include "store/store.hpp"
#include "sync.hpp"

namespace troupe::server {

class Committer;

/// Changes on their way to the disk, in parts that each commit whole. Once a commit has failed, it takes no more.
class ChangeQueue : public std::enable_shared_from_this<ChangeQueue> {
public:
  /// With a `lease`, a commit fails unless that is still this node's.
  ChangeQueue(Committer& committer, WorldNumber world, LeasePtr lease)
      : committer_(committer), world_(world), lease_(std::move(lease)) {}

  /// The part to add to, until the caller next suspends.
  Changes& changes();
  /// Begins another part if this one is large. Call it where the changes so far make one consistent moment.
  void end_part_if_full();
  /// All that is added from now until `release` goes into one part.
  void hold();
  void release();
  /// Takes back the release of a token that has returned to memory, if that is still to be written.
  void retain(const Token& token);
  /// Drops whatever no commit has taken, and fails those who wait for it.
  void abandon();

  /// Ends when every change added so far is on the disk. Throws a `Refusal` if it never will be.
  Task<> synced();
  /// Whether changes come faster than commits take them.
  [[nodiscard]] bool backed_up() const { return parts_.size() > 2; }

  /// Called when a commit of it has failed.
  std::function<void()> on_failure;

private:
  friend Committer;

  struct Part {
    void end(bool written);

    Changes changes;
    bool held = false;
    bool written = false;
    Signal ended;
  };

  void begin_part();
  void offer();
  [[noreturn]] void throw_failure() const;

  Committer& committer_;
  WorldNumber world_;
  LeasePtr lease_;
  std::deque<std::shared_ptr<Part>> parts_;
  std::shared_ptr<Part> committing_;
  bool offered_ = false;
  bool abandoned_ = false;
};

class Committer {
public:
  /// Hears of each part that is on the disk, before anyone who waits for it.
  using Listener = std::function<void(const Changes&)>;

  Committer(Loop& loop, Store& store, Listener listener) : loop_(loop), store_(store), listener_(std::move(listener)) {}

  /// Commits changes that belong to no world.
  Task<> commit(Changes changes, LeasePtr lease = nullptr);
  /// Has the store do any upkeep that time has made due, and find out whether it works again after a failure.
  Task<> tend();
  /// Ends when nothing that has been deleted has rows left, or a commit has failed.
  Task<> erased();

  /// False after a commit has failed, until writing works again; and while one takes very long.
  [[nodiscard]] bool healthy() const;

  Totals totals;  ///< As of the last commit.
  std::uint64_t commits = 0;
  std::uint64_t failed_commits = 0;

private:
  friend ChangeQueue;

  void start();
  Task<> run();
  Task<> commit_fronts();

  Loop& loop_;
  Store& store_;
  Listener listener_;
  std::vector<std::shared_ptr<ChangeQueue>> offered_;
  bool running_ = false;
  bool upkeep_ = false;
  bool erasing_ = false;
  bool failing_ = false;
  std::optional<std::chrono::steady_clock::time_point> began_;
  Signal ended_;
};

}  // namespace troupe::server
