#pragma once

// Saves are written straight to text, mostly from pieces that `Identities` has ready.

#include <algorithm>
#include <charconv>
#include <concepts>
#include <string>
#include <string_view>

#include <boost/json/serializer.hpp>

#include "story/builtins.hpp"

namespace troupe::save {

/// Appending is inline, which `std::string`'s is not.
class JsonText {
public:
  explicit JsonText(std::string start = {}) : buffer_(std::move(start)), size_(buffer_.size()) {}

  /// Appends text that is JSON already.
  [[TROUPE_ALWAYS_INLINE]] JsonText& operator<<(std::string_view json) {
    std::char_traits<char>::copy(room_for(json.size()), json.data(), json.size());
    size_ += json.size();
    return *this;
  }

  template <class Number>
    requires std::integral<Number> || std::floating_point<Number>
  JsonText& number(Number value) {
    constexpr std::size_t longest = 32;
    char* const digits = room_for(longest);
    size_ += static_cast<std::size_t>(std::to_chars(digits, digits + longest, value).ptr - digits);
    return *this;
  }

  JsonText& string(std::string_view value) {
    const std::size_t room = value.size() + 16;
    for (serializer_.reset(boost::json::string_view(value)); !serializer_.done();)
      size_ += serializer_.read(room_for(room), room).size();
    return *this;
  }

  /// Before each element or member: adds a comma, unless it is the first.
  JsonText& next() { return view().back() == '[' || view().back() == '{' ? *this : *this << ","; }

  [[nodiscard]] std::string_view view() const { return {buffer_.data(), size_}; }
  void reserve(std::size_t bytes) { buffer_.reserve(bytes); }
  void truncate(std::size_t size) { size_ = size; }

  std::string take() {
    buffer_.resize(size_);
    return std::move(buffer_);
  }

private:
  /// Where the next bytes go, with room for so many.
  [[TROUPE_ALWAYS_INLINE]] char* room_for(std::size_t bytes) {
    if (buffer_.size() - size_ < bytes) [[unlikely]]
      grow(bytes);
    return buffer_.data() + size_;
  }

  /// The string's capacity doubles by itself. Using only a little more of it leaves the other pages untouched.
  [[TROUPE_NOINLINE]] void grow(std::size_t bytes) {
    constexpr std::size_t step = 1024;
    buffer_.resize(std::max(size_ + bytes, std::min(size_ + step, buffer_.capacity())));
  }

  std::string buffer_;
  std::size_t size_;
  boost::json::serializer serializer_;
};

inline std::string json_string(std::string_view text) { return JsonText().string(text).take(); }

}  // namespace troupe::save
