#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include <troupe/events.hpp>

namespace troupe::actors {

/// Those who have asked for a world's events since it started. Any thread may use it.
class Subscribers {
public:
  class Subscriber {
  public:
    virtual ~Subscriber() = default;
    /// Returns false if it wants no more.
    virtual bool send(const Event& event) = 0;
  };

  /// `key` names the subscriber, and replaces another of that name.
  void add(const void* key, std::shared_ptr<Subscriber> subscriber) { replace(key, std::move(subscriber)); }
  /// A `send` that has already begun may still reach it.
  void remove(const void* key) { replace(key, nullptr); }
  void clear();

  [[nodiscard]] bool empty() const { return empty_.load(std::memory_order_acquire); }
  void send(const Event& event);

private:
  struct Entry {
    const void* key;
    std::shared_ptr<Subscriber> subscriber;
  };
  using Entries = std::vector<Entry>;

  void replace(const void* key, std::shared_ptr<Subscriber> subscriber);

  std::mutex mutex_;
  std::shared_ptr<const Entries> entries_;  // Never changed in place, so nothing is sent under the lock.
  std::atomic<bool> empty_{true};
};

}  // namespace troupe::actors
