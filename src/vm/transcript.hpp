#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "vm/prefetch.hpp"

namespace troupe::vm {

/// What a step said, packed into one string so that a flow can keep it cheaply and say it again.
class Transcript {
public:
  enum class Kind : char {
    Tag,  ///< It belongs to the next line.
    Line,
    Warning,
    Error,
  };

  void add(Kind kind, std::string_view text) {
    char header[header_size] = {static_cast<char>(kind)};
    const auto size = static_cast<std::uint32_t>(text.size());
    std::memcpy(header + 1, &size, sizeof size);
    bytes_.append(header, header_size).append(text);
  }

  void add(const Transcript& more) { bytes_ += more.bytes_; }

  /// Calls `visit(kind, text)` for each entry in order.
  void for_each(const auto& visit) const {
    for (std::size_t at = 0; at < bytes_.size();) {
      std::uint32_t size = 0;
      std::memcpy(&size, &bytes_[at + 1], sizeof size);
      visit(static_cast<Kind>(bytes_[at]), std::string_view(&bytes_[at + header_size], size));
      at += header_size + size;
    }
  }

  [[nodiscard]] bool empty() const { return bytes_.empty(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_.size(); }
  /// Goes back to when `bytes()` was this.
  void truncate(std::size_t bytes) { bytes_.erase(bytes); }
  void warm() const { prefetch_all(bytes_); }
  void clear() { bytes_.clear(); }

  /// Becomes a copy of `other` that holds little spare room.
  void keep(const Transcript& other) {
    if (other.bytes() > bytes_.capacity() || other.bytes() + 128 < bytes_.capacity() / 2) {
      std::string(other.bytes_).swap(bytes_);
    } else {
      bytes_ = other.bytes_;
    }
  }

private:
  static constexpr std::size_t header_size = 5;

  std::string bytes_;
};

}  // namespace troupe::vm
