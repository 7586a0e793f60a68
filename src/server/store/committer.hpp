#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "store/store.hpp"
#include "sync.hpp"

namespace troupe::server {

/// Group commit: changes gather in one batch while a thread of its own syncs the one before.
class Committer {
public:
  /// Hears of each batch, before anyone who waits for it. A failure takes the gathering batch with it.
  using Listener = std::function<void(const Batch& batch, bool failed)>;

  Committer(Loop& loop, Store& store, WallTime history_length, Listener listener);

  /// The batch to add changes to, until the caller next suspends.
  Batch& batch();
  /// Ends when every change added so far is on the disk. Throws a `Refusal` if it never will be.
  Task<> synced();
  /// Takes back the release of a token that has returned to memory, if that is still to be written.
  void retain(const InWorld<Token>& token);
  /// Every batch from now on carries it, so that a failed commit does not lose it.
  void set_edition(std::string digest);

private:
  struct Group {
    Batch batch;
    Signal done;
    bool failed = false;
  };

  void hand_over();
  void write(const std::stop_token& stop);
  void finish(const std::string& failure);

  Loop& loop_;
  Store& store_;
  WallTime history_length_;
  Listener listener_;
  std::string edition_;
  std::shared_ptr<Group> gathering_;
  std::shared_ptr<Group> writing_;

  std::mutex mutex_;
  std::condition_variable_any wanted_;
  const Batch* to_write_ = nullptr;
  std::jthread thread_;
};

}  // namespace troupe::server
