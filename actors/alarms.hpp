#pragma once

#include <vector>

#include <troupe/kind.hpp>

namespace troupe::actors {

/// The times at which a clock has been asked to send a message. Such a message cannot be taken back, and takes memory
/// until it is due. So each is remembered, and another is asked for only if none will come in time.
class Alarms {
public:
  /// Returns whether the clock must now be asked for this time.
  bool add(Time time) {
    if (!times_.empty() && times_.back() <= time) return false;
    times_.push_back(time);
    return true;
  }

  void forget_until(Time now) {
    while (!times_.empty() && times_.back() <= now) times_.pop_back();
  }

private:
  std::vector<Time> times_;  // The latest first.
};

}  // namespace troupe::actors
