#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "story/builtins.hpp"
#include "story/json_document.hpp"

namespace troupe::save {

/// Part of a save that nobody has checked yet. Asking it for what it is not throws `BadSave`, with its
/// place in the save. It must not outlive the field that it came from.
class Field {
public:
  using Kind = story::Json::Kind;

  explicit Field(const story::Json& json) : json_(json) {}

  [[noreturn]] void fail(std::string_view problem) const;
  void require(bool sound, std::string_view problem) const {
    if (!sound) fail(problem);
  }

  [[nodiscard]] bool is(Kind kind) const { return json_.is(kind); }
  [[nodiscard]] const story::Json& json() const { return json_; }

  [[nodiscard, TROUPE_ALWAYS_INLINE]] std::optional<Field> find(std::string_view name) const& {
    const story::Json* member = object().find(name);
    return member != nullptr ? std::optional(Field(*member, this, member->key())) : std::nullopt;
  }

  [[nodiscard, TROUPE_ALWAYS_INLINE]] Field operator[](std::string_view name) const& {
    const auto member = find(name);
    if (!member) Field(json_, this, name).fail("is missing");
    return *member;
  }

  [[nodiscard]] Field at(std::size_t index) const& {
    require(index < size(), "is too short");
    return {json_.parts()[index], this, {}, index};
  }

  [[nodiscard]] std::size_t size() const {
    require(is(Kind::array), "must be an array");
    return json_.parts().size();
  }

  [[nodiscard]] std::span<const story::Json> members() const { return object().parts(); }

  void each(const auto& visit) const {
    for (std::size_t index = 0, count = size(); index < count; ++index) visit(at(index));
  }

  /// Calls `visit(name, field)`.
  void each_member(const auto& visit) const {
    for (const story::Json& member : members()) visit(member.key(), Field(member, this, member.key()));
  }

  // The same for a member that may be left out.
  void each_in(std::string_view name, const auto& visit) const {
    if (const auto member = find(name)) member->each(visit);
  }
  void each_member_in(std::string_view name, const auto& visit) const {
    if (const auto member = find(name)) member->each_member(visit);
  }

  [[nodiscard]] std::string_view text() const {
    require(is(Kind::string), "must be a string");
    return json_.text();
  }

  [[nodiscard]] bool boolean() const {
    require(is(Kind::bool_), "must be true or false");
    return json_.boolean();
  }

  /// A member that is false when it is left out.
  [[nodiscard]] bool flag(std::string_view name) const {
    const auto member = find(name);
    return member && member->boolean();
  }

  template <std::integral T>
  [[nodiscard]] T number(T least = std::numeric_limits<T>::min(), T greatest = std::numeric_limits<T>::max()) const {
    const auto fits = [&](auto found) {
      return std::cmp_less_equal(least, found) && std::cmp_less_equal(found, greatest);
    };
    if (is(Kind::int64) && fits(json_.int64())) return static_cast<T>(json_.int64());
    if (is(Kind::uint64) && fits(json_.uint64())) return static_cast<T>(json_.uint64());
    // Some JSON libraries write every number back as a double.
    if (is(Kind::double_) && std::abs(json_.real()) <= 0x1p53) {
      const auto whole = static_cast<std::int64_t>(json_.real());
      if (static_cast<double>(whole) == json_.real() && fits(whole)) return static_cast<T>(whole);
    }
    fail("must be a whole number from " + std::to_string(least) + " to " + std::to_string(greatest));
  }

  /// The place of a string among `words`.
  [[nodiscard]] std::size_t one_of(const auto& words) const { return word_among(text(), words); }
  [[nodiscard]] std::size_t word_among(std::string_view word, const auto& words) const {
    for (std::size_t index = 0; index < words.size(); ++index) {
      if (words[index] == word) return index;
    }
    fail("is of no known kind");
  }

private:
  Field(const story::Json& json, const Field* parent, std::string_view name, std::size_t index = SIZE_MAX)
      : json_(json), parent_(parent), name_(name), index_(index) {}

  [[nodiscard]] const story::Json& object() const {
    require(is(Kind::object), "must be an object");
    return json_;
  }

  [[nodiscard]] std::string path() const;

  const story::Json& json_;
  const Field* parent_ = nullptr;
  std::string_view name_;
  std::size_t index_ = SIZE_MAX;
};

}  // namespace troupe::save
