#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include <boost/container/small_vector.hpp>

#include "vm/state.hpp"

namespace troupe::vm {

/// The World writes of a step that has yet to take the world. A step with many takes it instead.
class WriteBuffer {
public:
  struct Write {
    Cell cell;
    bool relative;  ///< It only added `amount`, which holds whatever int the cell has by now.
    std::int32_t amount;
    Value value;  ///< As the step sees it. A counter's is an int.
  };

  /// They are searched in order.
  [[nodiscard]] bool has_room() const { return writes_.size() < most; }
  [[nodiscard]] bool empty() const { return writes_.empty(); }
  [[nodiscard]] std::span<const Write> all() const { return {writes_.data(), writes_.size()}; }

  /// The latest write to a cell, or null.
  [[nodiscard]] const Write* find(Cell cell) const {
    for (std::size_t index = writes_.size(); index-- > 0;) {
      if (writes_[index].cell == cell) return &writes_[index];
    }
    return nullptr;
  }

  /// The write to change. `unwritten` gives one that changes nothing.
  Write& edit(Cell cell, const auto& unwritten) {
    const Write* latest = find(cell);
    if (latest != nullptr && latest >= writes_.data() + mark_) return writes_[latest - writes_.data()];
    Write added = latest != nullptr ? *latest : unwritten();
    return writes_.emplace_back(std::move(added));
  }

  /// Writes from here on leave the earlier ones as they are, so that `truncate` can undo them.
  std::size_t mark() { return mark_ = writes_.size(); }
  void truncate(std::size_t size) {
    while (writes_.size() > size) writes_.pop_back();
    mark_ = size;
  }

private:
  static constexpr std::size_t most = 32;

  boost::container::small_vector<Write, 4> writes_;
  std::size_t mark_ = 0;
};

}  // namespace troupe::vm
