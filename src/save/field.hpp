#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include <boost/json/value.hpp>

#include <troupe/limits.hpp>

namespace troupe::save {

/// Part of a save that nobody has checked yet. Asking it for what it is not throws `BadSave`, with its
/// place in the save. It must not outlive the field that it came from.
class Field {
public:
  explicit Field(const boost::json::value& json) : json_(json) {}

  [[noreturn]] void fail(std::string_view problem) const;
  void require(bool sound, std::string_view problem) const {
    if (!sound) fail(problem);
  }

  [[nodiscard]] const boost::json::value& json() const { return json_; }

  [[nodiscard]] std::optional<Field> find(std::string_view name) const& {
    const boost::json::value* member = object().if_contains(name);
    return member != nullptr ? std::optional(Field(*member, this, name)) : std::nullopt;
  }

  [[nodiscard]] Field operator[](std::string_view name) const& {
    const auto member = find(name);
    if (!member) Field(json_, this, name).fail("is missing");
    return *member;
  }

  [[nodiscard]] Field at(std::size_t index) const& {
    require(index < size(), "is too short");
    return {json_.get_array()[index], this, {}, index};
  }

  [[nodiscard]] std::size_t size() const {
    require(json_.is_array(), "must be an array");
    return json_.get_array().size();
  }

  [[nodiscard]] const boost::json::object& object() const {
    require(json_.is_object(), "must be an object");
    return json_.get_object();
  }

  void each(const auto& visit) const {
    for (std::size_t index = 0, count = size(); index < count; ++index) visit(at(index));
  }

  /// Calls `visit(name, field)`.
  void each_member(const auto& visit) const {
    for (const auto& member : object())
      visit(std::string_view(member.key()), Field(member.value(), this, member.key()));
  }

  // The same for a member that may be left out.
  void each_in(std::string_view name, const auto& visit) const {
    if (const auto member = find(name)) member->each(visit);
  }
  void each_member_in(std::string_view name, const auto& visit) const {
    if (const auto member = find(name)) member->each_member(visit);
  }

  [[nodiscard]] std::string_view text() const {
    require(json_.is_string(), "must be a string");
    return json_.get_string();
  }

  [[nodiscard]] bool boolean() const {
    require(json_.is_bool(), "must be true or false");
    return json_.get_bool();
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
    if (json_.is_int64() && fits(json_.get_int64())) return static_cast<T>(json_.get_int64());
    if (json_.is_uint64() && fits(json_.get_uint64())) return static_cast<T>(json_.get_uint64());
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
  Field(const boost::json::value& json, const Field* parent, std::string_view name, std::size_t index = SIZE_MAX)
      : json_(json), parent_(parent), name_(name), index_(index) {}

  [[nodiscard]] std::string path() const;

  const boost::json::value& json_;
  const Field* parent_ = nullptr;
  std::string_view name_;
  std::size_t index_ = SIZE_MAX;
};

/// Parses a save of either format, and checks that this version can read it. Throws `BadSave` or `Limit`.
/// It may nest deeper than the limits say by as much as values of `collection_depth` need.
boost::json::value parse_save(std::string_view text, const LoadLimits& limits, std::uint32_t collection_depth,
                              boost::json::storage_ptr storage = {});

/// Whether C# ink or inkjs wrote it.
inline bool is_ink_save(const Field& save) { return save.find("inkSaveVersion").has_value(); }

}  // namespace troupe::save
