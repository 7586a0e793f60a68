#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "vm/prefetch.hpp"
#include "vm/text_buffer.hpp"

namespace troupe::vm {

/// What a step said, packed into one string so that a flow can keep it cheaply and say it again.
class Transcript {
public:
  enum class Kind : char {
    Tag,  ///< It belongs to the next line.
    Line,
    Warning,
    Error,
    Note,  ///< Of the next line; see notes.hpp.
  };

  void add(Kind kind, std::string_view text) {
    char* const header = bytes_.extend(header_size + text.size());
    header[0] = static_cast<char>(kind);
    const auto size = static_cast<std::uint32_t>(text.size());
    std::memcpy(header + 1, &size, sizeof size);
    if (!text.empty()) std::memcpy(header + header_size, text.data(), text.size());
  }

  void add(const Transcript& more) { bytes_ += more.bytes_; }

  /// Calls `visit(kind, text)` for each entry in order.
  void for_each(const auto& visit) const {
    const std::string_view all = bytes_;
    for (const char *at = all.data(), *end = at + all.size(); at != end;) {
      std::uint32_t size = 0;
      std::memcpy(&size, at + 1, sizeof size);
      visit(static_cast<Kind>(*at), std::string_view(at + header_size, size));
      at += header_size + size;
    }
  }

  [[nodiscard]] bool empty() const { return bytes_.empty(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_.size(); }
  void add_to(Needs& needs) const { needs.add(bytes_.view()); }
  /// Goes back to when `bytes()` was this.
  void truncate(std::size_t bytes) { bytes_.truncate(bytes); }
  void clear() { bytes_.clear(); }

  /// Becomes a copy of `other` that holds little spare room.
  void keep(const Transcript& other) {
    if (other.bytes() + 128 < bytes_.capacity() / 2) bytes_ = TextBuffer();
    bytes_ = other.bytes_;
  }

private:
  static constexpr std::size_t header_size = 5;

  TextBuffer bytes_;
};

}  // namespace troupe::vm
