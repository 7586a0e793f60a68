#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

namespace troupe::save {

/// A value for each index, made when it is first asked for. Any thread may ask. A save names few of a large story's
/// places, so even the pointers come a page at a time.
template <class T>
class LazyTable {
public:
  explicit LazyTable(std::size_t size) : pages_(size / page_size + 1) {}

  /// Threads that race may each call `make`, and all get the same one of the results.
  const T& get(std::size_t index, const auto& make) const {
    Page& page = pages_[index / page_size].get([] { return Page(); });
    return page[index % page_size].get(make);
  }

private:
  static constexpr std::size_t page_size = 64;

  template <class Held>
  class Slot {
  public:
    Slot() = default;
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot() { delete held_.load(std::memory_order_relaxed); }

    Held& get(const auto& make) {
      Held* known = held_.load(std::memory_order_acquire);
      if (known != nullptr) return *known;
      std::unique_ptr<Held> made(new Held(make()));  // NOLINT(modernize-make-unique): a page cannot move.
      return held_.compare_exchange_strong(known, made.get(), std::memory_order_acq_rel) ? *made.release() : *known;
    }

  private:
    std::atomic<Held*> held_ = nullptr;
  };

  using Page = std::array<Slot<T>, page_size>;

  mutable std::vector<Slot<Page>> pages_;
};

}  // namespace troupe::save
