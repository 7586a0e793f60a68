#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "vm/version.hpp"

namespace troupe::actors {

using VersionPtr = std::shared_ptr<const vm::Version>;

/// The newest version of a world's state. The world actor writes it, and any thread reads it.
class PublishedVersion {
public:
  void publish(VersionPtr version) {
    const std::scoped_lock lock(mutex_);
    version_.swap(version);
    newest_.store(version_.get(), std::memory_order_release);
  }

  [[nodiscard]] VersionPtr get() const {
    const std::scoped_lock lock(mutex_);
    return version_;
  }

  /// Costs one load when `cached` is the newest already.
  void refresh(VersionPtr& cached) const {
    if (cached.get() != newest_.load(std::memory_order_acquire)) cached = get();
  }

private:
  alignas(64) std::atomic<const vm::Version*> newest_{nullptr};
  mutable std::mutex mutex_;
  VersionPtr version_;
};

}  // namespace troupe::actors
