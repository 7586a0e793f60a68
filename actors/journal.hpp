#pragma once

#include <deque>
#include <mutex>

#include <troupe/future.hpp>
#include <troupe/journal.hpp>

namespace troupe::actors {

/// Puts a world's records in order for the host's journal. Any thread may use it.
///
/// A step's record is whole only when the step is back with its flow, and by then other steps may have seen its
/// commit. So the world reserves the record's place before it publishes, and later records wait behind that.
class JournalQueue {
public:
  struct Place {
    JournalRecord record;
    bool filled = false;
    detail::Reply<void> barrier = {};  ///< If set, the place has no record.
  };

  explicit JournalQueue(const Journal& journal) : journal_(journal) {}

  /// The place's record is the caller's to write, until it calls `fill`.
  Place& reserve();
  void fill(Place& place);

private:
  const Journal& journal_;
  std::mutex mutex_;
  std::deque<Place> places_;
};

}  // namespace troupe::actors
