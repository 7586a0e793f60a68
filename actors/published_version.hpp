#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include "actors/cache_line.hpp"
#include "vm/version.hpp"

namespace troupe::actors {

using VersionPtr = std::shared_ptr<const vm::Version>;

/// The newest version of a world's state. A version does not change while anybody has it.
class PublishedVersion {
public:
  // For the world actor.

  void publish(vm::Version&& version) {
    auto other = std::make_shared<vm::Version>(std::move(version));
    const std::scoped_lock lock(mutex_);
    version_.swap(other);
    newest_.store(version_.get(), std::memory_order_release);
  }

  /// Publishes a commit. While steps run one after another nobody has the version before, which then need not be
  /// copied.
  void catch_up(const vm::WorldState& world, std::span<const vm::Change> changes) {
    if (version_.use_count() == 1) {
      const std::scoped_lock lock(mutex_);
      if (is_unshared()) return version_->catch_up(world, changes);
    }
    vm::Version next = *version_;
    next.catch_up(world, changes);
    publish(std::move(next));
  }

  [[nodiscard]] const vm::Version& own() const { return *version_; }
  [[nodiscard]] VersionPtr share_own() const { return version_; }

  // For any thread.

  [[nodiscard]] VersionPtr get() const {
    const std::scoped_lock lock(mutex_);
    return version_;
  }

  /// Costs one load when `cached` is the newest already.
  void refresh(VersionPtr& cached) const {
    if (cached.get() != newest_.load(std::memory_order_acquire)) cached = get();
  }

private:
  /// With the lock.
  [[nodiscard]] bool is_unshared() const {
    if (version_.use_count() > 1) return false;
    // Reading the count does not order this thread after the last that had the version. Letting go of a copy does.
    share_own().reset();
    return true;
  }

  [[maybe_unused]] CacheLineGap gap_{};
  std::atomic<const vm::Version*> newest_{nullptr};
  mutable std::mutex mutex_;
  std::shared_ptr<vm::Version> version_;
};

}  // namespace troupe::actors
