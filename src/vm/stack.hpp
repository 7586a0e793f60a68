#pragma once

#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "story/builtins.hpp"

namespace troupe::vm {

/// A stack whose push and pop are a few inline instructions, which `std::vector`'s are not.
/// A `T` that is default-made or moved from must own nothing: the spare slots hold those.
template <class T>
class Stack {
public:
  Stack() { grow(); }
  Stack(Stack&&) noexcept = default;
  Stack& operator=(Stack&&) noexcept = default;

  [[nodiscard, TROUPE_ALWAYS_INLINE]] T* begin() const { return bottom_; }
  [[nodiscard, TROUPE_ALWAYS_INLINE]] T* end() const { return top_; }
  [[nodiscard, TROUPE_ALWAYS_INLINE]] bool empty() const { return top_ == bottom_; }
  [[nodiscard, TROUPE_ALWAYS_INLINE]] std::size_t size() const { return static_cast<std::size_t>(top_ - bottom_); }
  [[nodiscard, TROUPE_ALWAYS_INLINE]] T& back() const { return top_[-1]; }
  [[nodiscard, TROUPE_ALWAYS_INLINE]] T& operator[](std::size_t index) const { return bottom_[index]; }

  [[TROUPE_ALWAYS_INLINE]] void push(T item) {
    if (top_ == limit_) [[unlikely]]
      grow();
    ::new (top_++) T(std::move(item));
  }

  /// Quicker for a large item, which must not be one of the stack's own.
  [[TROUPE_ALWAYS_INLINE]] void push_copy(const T& item) {
    if (top_ == limit_) [[unlikely]]
      grow();
    ::new (top_++) T(item);
  }

  [[TROUPE_ALWAYS_INLINE]] T pop() { return std::move(*--top_); }

  /// Pops until there are at most `count` left.
  [[TROUPE_ALWAYS_INLINE]] void truncate(std::size_t count) {
    if (count == 0 ? empty() : size() <= count) return;
    if constexpr (std::is_trivially_destructible_v<T>) {
      top_ = bottom_ + count;
    } else {
      for (const T* last = bottom_ + count; top_ != last;) pop();
    }
  }

  /// Empties it, if none of its items owns anything.
  [[TROUPE_ALWAYS_INLINE]] void forget_all() { top_ = bottom_; }

  void assign(std::span<const T> items) {
    truncate(0);
    for (const T& item : items) push(item);
  }

private:
  [[TROUPE_COLD, TROUPE_NOINLINE]] void grow() {
    const std::size_t count = size();
    slots_.resize(2 * count + 8);
    bottom_ = slots_.data();
    top_ = bottom_ + count;
    limit_ = bottom_ + slots_.size();
  }

  T* bottom_ = nullptr;
  T* top_ = nullptr;
  T* limit_ = nullptr;
  std::vector<T> slots_;
};

}  // namespace troupe::vm
