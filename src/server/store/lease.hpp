#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "store/changes.hpp"
#include "sync.hpp"
#include "wall_time.hpp"

namespace troupe::server {

/// What this node knows of one of its leases. The database may know better, so no answer rests on this alone.
struct Lease {
  enum class State : std::uint8_t {
    Held,
    Leaving,  ///< It is being handed over, so it takes no more users.
    Ended,
  };

  Lease(std::string name, Epoch epoch, Moment asked) : name(std::move(name)), epoch(epoch), confirmed(asked) {}

  [[nodiscard]] bool ended() const { return state == State::Ended; }
  void end() {
    if (std::exchange(state, State::Ended) == State::Ended) return;
    if (on_end) std::exchange(on_end, nullptr)();
    for (Signal* stream : streams) stream->notify();
    changed.notify();
  }

  const std::string name;
  const Epoch epoch;
  /// The database has said, when asked at this moment or later, that the lease was this node's.
  Moment confirmed;
  Moment committed;  ///< When the last commit under it that was written began.
  Moment failed;     ///< When the last that was not ended.
  State state = State::Held;
  bool in_doubt = false;  ///< A commit under it is under way, or ended with its outcome unknown.
  Moment used;            ///< By a request or a waking.
  std::size_t users = 0;  ///< Until they have gone, the node takes no other lease on the name.
  std::set<Signal*> streams;
  Signal changed;                ///< Its state has, or its last user has gone.
  std::function<void()> on_end;  ///< Drops its world from memory.
};

using LeasePtr = std::shared_ptr<Lease>;

}  // namespace troupe::server
