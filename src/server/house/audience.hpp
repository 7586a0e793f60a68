#pragma once

#include <map>
#include <string>

#include "store/store.hpp"
#include "sync.hpp"

namespace troupe::server {

/// The open event streams. It only tells each that there is news, which the stream then reads from the store
/// as fast as its client takes it. So catching up and listening are one thing, and a slow client queues nothing.
class Audience {
public:
  /// One stream's place, for as long as it lives.
  class Seat {
  public:
    /// With flow 0, it follows the whole world.
    Seat(Audience& audience, Signal& signal, const std::string& world, FlowNumber flow)
        : audience_(audience), signal_(signal), place_(audience.seats_.emplace(std::pair(world, flow), this)) {}
    Seat(const Seat&) = delete;
    Seat& operator=(const Seat&) = delete;
    ~Seat() { audience_.seats_.erase(place_); }

    bool has_news = true;

  private:
    friend Audience;

    Audience& audience_;
    Signal& signal_;
    std::multimap<InWorld<FlowNumber>, Seat*>::iterator place_;
  };

  void announce(const Batch& batch);
  void announce_to_all();
  [[nodiscard]] std::size_t size() const { return seats_.size(); }

private:
  void tell(const std::string& world, FlowNumber flow);

  std::multimap<InWorld<FlowNumber>, Seat*> seats_;
};

}  // namespace troupe::server
