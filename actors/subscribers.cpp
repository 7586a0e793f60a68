#include "actors/subscribers.hpp"

#include <utility>

#include <troupe/detail/host_scope.hpp>

namespace troupe::actors {

// In these, `before` outlasts the lock, since a subscriber's destructor may do anything.

void Subscribers::replace(const void* key, std::shared_ptr<Subscriber> subscriber) {
  std::shared_ptr<const Entries> before;
  const std::scoped_lock lock(mutex_);
  Entries entries = entries_ ? *entries_ : Entries();
  std::erase_if(entries, [&](const Entry& entry) { return entry.key == key; });
  if (subscriber) entries.push_back({key, std::move(subscriber)});
  empty_ = entries.empty();
  before = std::exchange(entries_, std::make_shared<const Entries>(std::move(entries)));
}

void Subscribers::clear() {
  std::shared_ptr<const Entries> before;
  const std::scoped_lock lock(mutex_);
  empty_ = true;
  before.swap(entries_);
}

void Subscribers::send(const Event& event) {
  if (empty()) return;
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Entries> entries = entries_;
  lock.unlock();
  if (!entries) return;
  for (const Entry& entry : *entries) {
    detail::contain_errors([&] {
      if (!entry.subscriber->send(event)) remove(entry.key);
    });
  }
}

}  // namespace troupe::actors
