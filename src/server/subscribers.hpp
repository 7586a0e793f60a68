#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "store/changes.hpp"
#include "sync.hpp"

namespace troupe::server {

/// The open event streams. Each is only told that there is news, which it then reads from the store as fast as its
/// client takes it. So catching up and listening are one thing, and a slow client queues nothing.
class Subscribers {
public:
  /// A flow; with flow 0, a whole world; and with world 0 too, the whole server.
  using Topic = std::pair<WorldNumber, FlowNumber>;

  /// One stream's interest in a topic, for as long as it lives.
  class Subscription {
  public:
    Subscription(Subscribers& all, Signal& signal, Topic topic)
        : all_(all), signal_(signal), place_(all.by_topic_.emplace(topic, this)) {}
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;
    ~Subscription() { all_.by_topic_.erase(place_); }

    bool has_news = true;
    bool may_be_unresumable = true;           ///< Of a flow.
    std::set<std::string> changed_variables;  ///< Of a whole world.

  private:
    friend Subscribers;

    void notify();

    Subscribers& all_;
    Signal& signal_;
    std::multimap<Topic, Subscription*>::iterator place_;
  };

  /// Tells of changes that are on the disk.
  void notify(const Changes& changes);
  /// Other nodes may have added to the history of the whole server.
  void notify_of_server() { notify({0, 0}, {0, 0}); }
  void notify_all();
  [[nodiscard]] std::size_t size() const { return by_topic_.size(); }

private:
  /// From one topic to another, both included.
  void notify(Topic first, Topic last);

  std::multimap<Topic, Subscription*> by_topic_;
};

}  // namespace troupe::server
