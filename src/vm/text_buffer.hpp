#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

#include "story/builtins.hpp"

namespace troupe::vm {

/// Bytes that are appended to and cut back. Unlike `std::string`'s, those calls are inline and keep no terminator.
class TextBuffer {
public:
  TextBuffer() = default;
  TextBuffer(const TextBuffer& other) { *this += other; }
  TextBuffer(TextBuffer&& other) noexcept { swap(other); }
  TextBuffer& operator=(TextBuffer&& other) noexcept {
    swap(other);
    return *this;
  }
  TextBuffer& operator=(const TextBuffer& other) {
    if (this != &other) *this = other.view();
    return *this;
  }
  /// `text` must lie outside the buffer, as for `+=`.
  TextBuffer& operator=(std::string_view text) {
    clear();
    return *this += text;
  }

  [[nodiscard]] std::string_view view() const { return {bytes_.get(), size_}; }
  operator std::string_view() const { return view(); }
  [[nodiscard]] char* data() { return bytes_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] bool ends_with(char c) const { return size_ != 0 && bytes_[size_ - 1] == c; }

  /// Adds `count` bytes, for the caller to fill.
  [[TROUPE_ALWAYS_INLINE]] char* extend(std::size_t count) {
    if (count > capacity_ - size_) [[unlikely]]
      grow(count);
    return bytes_.get() + std::exchange(size_, size_ + count);
  }

  [[TROUPE_ALWAYS_INLINE]] TextBuffer& operator+=(std::string_view text) {
    if (!text.empty()) std::memcpy(extend(text.size()), text.data(), text.size());
    return *this;
  }

  /// `size` must not be greater than it is now.
  void truncate(std::size_t size) { size_ = size; }
  void clear() { size_ = 0; }

private:
  static constexpr std::size_t least_capacity = 120;

  void swap(TextBuffer& other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  [[TROUPE_NOINLINE]] void grow(std::size_t more) {
    const std::size_t capacity = std::max({size_ + more, size_ * 2, least_capacity});
    auto larger = std::make_unique_for_overwrite<char[]>(capacity);
    capacity_ = capacity;
    std::copy_n(bytes_.get(), size_, larger.get());
    bytes_ = std::move(larger);
  }

  std::unique_ptr<char[]> bytes_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace troupe::vm
