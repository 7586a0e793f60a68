#pragma once

// Locks for the loop's tasks, beside the plain `Mutex`.

#include <cstddef>
#include <map>
#include <memory>
#include <utility>

#include "sync.hpp"

namespace troupe::server {

/// Any number of tasks may share it, or one have it alone. A task that shares it must not ask again, since it would
/// wait behind one that is waiting for it.
class SharedMutex {
  struct Unlock {
    void operator()(SharedMutex* mutex) const {
      if (alone) mutex->reserved_ = false;
      if (alone || --mutex->sharers_ == 0) mutex->changed_.notify();
    }
    bool alone;
  };

public:
  using Lock = std::unique_ptr<SharedMutex, Unlock>;

  Task<Lock> lock_shared() {
    while (reserved_) co_await changed_.wait();
    ++sharers_;
    co_return Lock(this, Unlock{false});
  }

  /// Waits for the sharers to finish, and keeps new ones waiting.
  Task<Lock> lock() {
    while (reserved_) co_await changed_.wait();
    reserved_ = true;
    while (sharers_ > 0) co_await changed_.wait();
    co_return Lock(this, Unlock{true});
  }

private:
  std::size_t sharers_ = 0;
  bool reserved_ = false;  // A task has it alone, or waits to.
  Signal changed_;
};

/// A mutex for each key, which takes memory only while it is held.
template <class Key>
class KeyedMutex {
  using Mutexes = std::map<Key, Mutex>;

public:
  class Lock {
  public:
    Lock() = default;
    Lock(Mutexes& all, typename Mutexes::iterator place, Mutex::Lock held)
        : all_(&all), place_(place), held_(std::move(held)) {}
    Lock(Lock&&) noexcept = default;
    Lock& operator=(Lock&& other) noexcept {
      std::swap(all_, other.all_);
      std::swap(place_, other.place_);
      std::swap(held_, other.held_);
      return *this;
    }
    ~Lock() {
      if (!held_) return;
      held_.reset();
      if (!place_->second.held()) all_->erase(place_);
    }

  private:
    Mutexes* all_ = nullptr;
    typename Mutexes::iterator place_;
    Mutex::Lock held_;
  };

  Task<Lock> lock(Key key) {
    const auto place = mutexes_.try_emplace(std::move(key)).first;
    Mutex::Lock held = co_await place->second.lock();
    co_return Lock(mutexes_, place, std::move(held));
  }

private:
  Mutexes mutexes_;
};

}  // namespace troupe::server
