#pragma once

// Boost.JSON parses stories and saves, but not into its own values: building those would take most of a load's time,
// and can get the last digit of a double wrong.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <boost/json/value.hpp>

#include <troupe/error.hpp>
#include <troupe/limits.hpp>

#include "story/arena.hpp"
#include "story/builtins.hpp"

namespace troupe::story {

/// One value in a `JsonDocument`. Check its kind before asking for its content.
class Json {
public:
  using Kind = boost::json::kind;

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is(Kind kind) const { return kind_ == kind; }
  /// Its name, if it is a member of an object.
  [[nodiscard]] std::string_view key() const { return {key_, key_size_}; }

  [[nodiscard]] bool boolean() const { return int64_ != 0; }
  [[nodiscard]] std::int64_t int64() const { return int64_; }
  [[nodiscard]] std::uint64_t uint64() const { return static_cast<std::uint64_t>(int64_); }
  [[nodiscard]] double real() const { return real_; }
  [[nodiscard]] std::string_view text() const { return {text_, size_}; }
  /// An array's elements or an object's members, as written.
  [[nodiscard]] std::span<const Json> parts() const { return {parts_, size_}; }

  /// An object's last member of that name, or null.
  [[nodiscard, TROUPE_ALWAYS_INLINE]] const Json* find(std::string_view name) const {
    if (size_ > most_unsorted) return search(name);
    for (const Json* member = parts_ + size_; member != parts_;) {
      if ((--member)->key() == name) return member;
    }
    return nullptr;
  }

  [[nodiscard]] boost::json::value to_value() const;

private:
  friend class JsonDocument;

  /// The members of a larger object are followed by their indexes, in the order of their names.
  static constexpr std::uint32_t most_unsorted = 32;

  [[nodiscard]] const Json* search(std::string_view name) const;

  const char* key_ = nullptr;
  union {
    std::int64_t int64_ = 0;
    double real_;
    const char* text_;
    const Json* parts_;
  };
  std::uint32_t size_ = 0;
  std::uint32_t key_size_ : 24 = 0;
  Kind kind_ = Kind::null;
};

/// Parsed JSON. It points into the text, which must outlive it. Strings may hold any bytes: see `require_utf8`.
class JsonDocument {
public:
  /// Throws `Limit`; or `on_error` for a syntax error, with its line and column.
  JsonDocument(std::string_view text, const LoadLimits& limits, ErrorCode on_error);

  [[nodiscard]] const Json& root() const { return root_; }

private:
  class Builder;

  std::array<std::byte, 12 << 10> first_block_;
  Arena::Memory memory_{first_block_.data(), first_block_.size()};
  Json root_;
};

/// Throws `on_error`, with the line and column of the first byte that is not UTF-8.
void require_utf8(std::string_view json, ErrorCode on_error);

}  // namespace troupe::story
