#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "actors/gate.hpp"
#include "core/setup.hpp"

namespace troupe::actors {

class SaveCoordinator;

/// All that a flow needs to write itself for a save of its world.
struct PendingSave {
  std::shared_ptr<SaveCoordinator> coordinator;
  std::shared_ptr<const detail::Setup> setup;
  std::uint64_t last_flow_write;  ///< The world's, at the moment of the save.
  std::uint32_t mark = 0;
};

/// The saves of a world that are still gathering its flows. Each has a mark, which counts up from 1, and each flow
/// remembers the last mark that it has written itself for. Any thread may use it.
class PendingSaves {
public:
  struct Due {
    std::vector<PendingSave> saves;
    std::uint32_t last_mark;
  };

  [[nodiscard]] std::uint32_t last_mark() const { return last_mark_.load(std::memory_order_acquire); }

  /// Returns the save's mark.
  std::uint32_t begin(const Lease& /*lease*/, PendingSave save) {
    const std::scoped_lock lock(mutex_);
    save.mark = last_mark_ + 1;
    saves_.push_back(std::move(save));
    return ++last_mark_;
  }

  void end(std::uint32_t mark) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(saves_, [&](const PendingSave& save) { return save.mark == mark; });
  }

  /// The saves that were begun after a mark.
  [[nodiscard]] Due after(std::uint32_t mark) const {
    const std::scoped_lock lock(mutex_);
    Due due{.last_mark = last_mark_};
    for (const PendingSave& save : saves_) {
      if (save.mark > mark) due.saves.push_back(save);
    }
    return due;
  }

private:
  std::atomic<std::uint32_t> last_mark_{0};
  mutable std::mutex mutex_;
  std::vector<PendingSave> saves_;
};

}  // namespace troupe::actors
