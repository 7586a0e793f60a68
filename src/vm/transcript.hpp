#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "vm/prefetch.hpp"
#include "vm/text_buffer.hpp"

namespace troupe::vm {

/// What a step said, packed into one string so that a flow can keep it cheaply and say it again. Text that the program
/// holds is not copied, so a transcript must not outlive its story.
class Transcript {
public:
  enum class Kind : char {
    Tag,  ///< It belongs to the next line.
    Line,
    Warning,
    Error,
    Note,  ///< Of the next line; see notes.hpp.
  };

  /// A length that it can be cut back to.
  struct Mark {
    std::size_t packed = 0;
    std::size_t bytes = 0;
  };

  void add(Kind kind, std::string_view text) {
    char* const body = add_entry(kind, text.size(), false);
    if (!text.empty()) std::memcpy(body, text.data(), text.size());
  }

  /// For text that the program holds.
  [[TROUPE_ALWAYS_INLINE]] void add_constant(Kind kind, std::string_view text) {
    const char* const start = text.data();
    std::memcpy(add_entry(kind, text.size(), true), static_cast<const void*>(&start), sizeof start);
  }

  void add(const Transcript& more) {
    packed_ += more.packed_;
    bytes_ += more.bytes_;
  }

  /// Calls `visit(kind, text)` for each entry in order.
  [[TROUPE_ALWAYS_INLINE]] void for_each(const auto& visit) const {
    const std::string_view all = packed_;
    for (const char *at = all.data(), *end = at + all.size(); at != end;) {
      const auto kind = static_cast<Kind>(at[0]);
      const bool constant = at[1] != 0;
      std::uint32_t size = 0;
      std::memcpy(&size, at + 2, sizeof size);
      const char* start = at += header_size;
      if (constant) std::memcpy(static_cast<void*>(&start), at, sizeof start);
      at += constant ? sizeof start : size;
      visit(kind, std::string_view(start, size));
    }
  }

  [[nodiscard]] bool empty() const { return packed_.empty(); }
  /// What it would take if all its text were copied.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  void add_to(Needs& needs) const { needs.add(packed_.view()); }

  [[nodiscard]] Mark mark() const { return {packed_.size(), bytes_}; }
  void truncate(const Mark& mark) {
    packed_.truncate(mark.packed);
    bytes_ = mark.bytes;
  }
  void clear() { truncate({}); }

  /// Becomes a copy of `other` that holds little spare room.
  void keep(const Transcript& other) {
    if (other.packed_.size() + 128 < packed_.capacity() / 2) packed_ = TextBuffer();
    packed_ = other.packed_;
    bytes_ = other.bytes_;
  }

private:
  static constexpr std::size_t header_size = 6;

  /// Gives the room for the text, or for a constant's address.
  [[TROUPE_ALWAYS_INLINE]] char* add_entry(Kind kind, std::size_t text_size, bool constant) {
    char* const header = packed_.extend(header_size + (constant ? sizeof(const char*) : text_size));
    header[0] = static_cast<char>(kind);
    header[1] = constant ? 1 : 0;
    const auto size = static_cast<std::uint32_t>(text_size);
    std::memcpy(header + 2, &size, sizeof size);
    bytes_ += header_size + text_size;
    return header + header_size;
  }

  TextBuffer packed_;
  std::size_t bytes_ = 0;
};

}  // namespace troupe::vm
