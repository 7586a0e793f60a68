#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cassert>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "actors/cache_line.hpp"

namespace troupe::actors {

class Gate;

/// Marks one request as in flight, from when it is sent until it has reported its roots and answered.
class Pass {
public:
  Pass() = default;
  Pass(Pass&& other) noexcept : gate_(std::exchange(other.gate_, nullptr)), shard_(other.shard_), half_(other.half_) {}
  Pass& operator=(Pass other) noexcept {
    std::swap(gate_, other.gate_);
    std::swap(shard_, other.shard_);
    std::swap(half_, other.half_);
    return *this;
  }
  ~Pass();

  explicit operator bool() const { return gate_ != nullptr; }

private:
  friend Gate;

  Pass(Gate* gate, std::uint8_t shard, std::uint8_t half) : gate_(gate), shard_(shard), half_(half) {}

  Gate* gate_ = nullptr;
  std::uint8_t shard_ = 0;
  std::uint8_t half_ = 0;
};

/// Sole use of a world. Only the gate makes one, and requests go through again when the last copy is destroyed.
class Lease {
public:
  /// False once it has been moved from.
  explicit operator bool() const { return held_ != nullptr; }

private:
  friend Gate;

  explicit Lease(std::shared_ptr<const void> held) : held_(std::move(held)) {}

  std::shared_ptr<const void> held_;
};

/// As a parameter, shows that the caller holds a pass or the lease. Either way, no load is under way but its own.
class Permit {
public:
  Permit([[maybe_unused]] const Pass& pass) { assert(pass); }
  Permit([[maybe_unused]] const Lease& lease) { assert(lease); }
  Permit(const Permit&) = delete;
  Permit& operator=(const Permit&) = delete;
};

/// The way in for every request to one world. It knows which are in flight, so that a collection can wait
/// for those that began before its snapshot, and a save, load or tick can have the world to itself.
/// While nobody asks for that, a request costs two atomic operations, on a count that few other
/// threads share. Any thread may use it.
class Gate {
public:
  /// `on_quiet` is called when the requests that `cut` found in flight have all finished. It has a count for each of
  /// the `workers`, and as many again for the host's threads.
  explicit Gate(std::function<void()> on_quiet, unsigned workers = 1)
      : thread_shards_(static_cast<std::uint8_t>(std::bit_ceil(std::clamp(2 * workers, 8U, 128U)))),
        shards_(thread_shards_ + 1),
        on_quiet_(std::move(on_quiet)) {}

  /// Gives no pass while requests are being held.
  Pass try_enter();
  /// Calls `send` with a pass when the requests held before it have gone; never, once the gate is shut.
  void enter_later(std::function<void(Pass)> send);
  /// A pass for work that follows from a request in flight, which must not wait behind those that are held.
  Pass enter_under(const Permit& /*permit*/) { return enter_anyway(); }

  /// Holds all later requests, in order, and calls `operation` when all earlier ones have finished.
  /// It runs on whichever thread finished last, so it should only send messages. The gate must outlive the lease.
  void exclusive(std::function<void(Lease)> operation) { hold({.operation = std::move(operation)}); }
  /// Drops every request that is held, and all that come later.
  void shut(const Lease& lease);

  /// Tells the requests now in flight from later ones. The last cut must have gone quiet.
  void cut();

  /// Whether this many requests are in flight or held. A thread with under its share of them may not notice.
  [[nodiscard]] bool is_loaded_with(std::size_t requests) const;

private:
  friend Pass;

  struct Held {
    std::function<void(Pass)> send = {};
    std::function<void(Lease)> operation = {};
  };

  /// Two counts of requests in flight: those from before the last cut, and those since.
  struct Shard {
    CacheLineGap gap{};
    std::atomic<std::uint64_t> counts{0};
  };

  [[nodiscard]] std::uint8_t shard_of_this_thread() const;
  Pass enter(std::uint8_t shard, std::uint64_t refuse_if);
  Pass enter_anyway();
  void leave(std::uint8_t shard, std::uint8_t half);
  [[nodiscard]] std::uint64_t total() const;
  void end_cut_if_quiet(std::uint64_t state);
  void hold(Held request);
  void release_held(std::unique_lock<std::mutex> lock);
  void set_sender(bool sending);

  const std::uint8_t thread_shards_;
  // The last is for `enter_anyway`. A sum reads it last, so it cannot miss both a pass and one made under that.
  std::vector<Shard> shards_;
  // Whether requests are being held, whether a cut has yet to go quiet, and how many cuts there have been.
  [[maybe_unused]] CacheLineGap before_state_{};
  std::atomic<std::uint64_t> state_{0};
  std::atomic<std::size_t> held_count_{0};
  [[maybe_unused]] CacheLineGap before_mutex_{};
  std::mutex mutex_;
  std::list<Held> held_;
  bool occupied_ = false;   // A lease is out, or a thread is releasing what is held.
  std::thread::id sender_;  // The thread that is sending held requests on, if any.
  std::condition_variable sent_;
  bool shut_ = false;
  std::function<void()> on_quiet_;
};

inline Pass::~Pass() {
  if (gate_ != nullptr) gate_->leave(shard_, half_);
}

}  // namespace troupe::actors
