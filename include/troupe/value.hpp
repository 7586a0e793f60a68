#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <troupe/error.hpp>
#include <troupe/handle.hpp>

namespace troupe {

class Value;

/// Nothing. It is also what a function without a result gives the host.
struct Null {
  bool operator==(const Null&) const = default;
};

/// The value of an ink `LIST` variable.
struct List {
  /// Troupe names items `List.item`, in the order of their values. The host may leave out `List.`.
  std::vector<std::string> items;
  /// For an empty list: the `LIST`s that `LIST_ALL` and `LIST_INVERT` draw on.
  std::vector<std::string> origins = {};

  /// Takes `List.item` or `item`.
  [[nodiscard]] bool contains(std::string_view item) const;
  bool operator==(const List& other) const { return items == other.items; }
};

/// `-> knot.stitch` as a value.
struct DivertTarget {
  std::string path;

  bool operator==(const DivertTarget&) const = default;
};

using Array = std::vector<Value>;

/// Ints sort before strings.
using MapKey = std::variant<std::int32_t, std::string>;
using Map = std::map<MapKey, Value>;

/// Named fields, under the name of a type.
struct Record {
  std::string type;
  std::map<std::string, Value> fields;

  bool operator==(const Record& other) const;
};

/// An ink function with its first arguments already given.
struct Closure {
  std::string function;
  Array arguments;  // With an initialiser, clang would need `Value` to be complete here.

  bool operator==(const Closure& other) const;
};

namespace detail {
template <class T, class... Options>
concept OneOf = (std::same_as<T, Options> || ...);

template <class T>
concept ValueAlternative =
    OneOf<T, Null, bool, std::int32_t, float, std::string, List, DivertTarget, Handle, Array, Map, Record, Closure>;

[[noreturn]] void throw_wrong_type(std::size_t wanted, std::size_t found);
[[noreturn]] void throw_not_32_bits(const std::string& number);
}  // namespace detail

/// Anything that a story can hold, as plain data that belongs to no story. Copies are independent.
class Value {
public:
  using Variant = std::variant<Null, bool, std::int32_t, float, std::string, List, DivertTarget, Handle, Array, Map,
                               Record, Closure>;

  Value() = default;
  template <class T>
    requires detail::ValueAlternative<std::remove_cvref_t<T>>
  Value(T&& value) : data_(std::forward<T>(value)) {}  // NOLINT(bugprone-forwarding-reference-overload)
  Value(const char* text) : data_(std::string(text)) {}
  Value(std::string_view text) : data_(std::string(text)) {}
  Value(double number) : data_(static_cast<float>(number)) {}

  /// Throws `InvalidArgument` if the number does not fit in ink's 32 bits.
  template <std::integral T>
    requires(!detail::OneOf<T, bool, std::int32_t, char>)
  Value(T number) : data_(static_cast<std::int32_t>(number)) {
    if (!std::in_range<std::int32_t>(number)) detail::throw_not_32_bits(std::to_string(number));
  }

  template <detail::ValueAlternative T>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<T>(data_);
  }

  template <detail::ValueAlternative T>
  [[nodiscard]] const T* get_if() const {
    return std::get_if<T>(&data_);
  }

  /// Throws `InvalidArgument` if the value is of another type.
  template <detail::ValueAlternative T>
  [[nodiscard]] const T& as() const& {
    if (!is<T>()) detail::throw_wrong_type(index_of<T>(static_cast<Variant*>(nullptr)), data_.index());
    return std::get<T>(data_);
  }

  template <detail::ValueAlternative T>
  [[nodiscard]] T as() && {
    return std::move(const_cast<T&>(std::as_const(*this).template as<T>()));
  }

  [[nodiscard]] const Variant& variant() const { return data_; }

  /// Such as "an int", for messages.
  [[nodiscard]] std::string_view type_name() const;

  /// Values of different types differ, even `1` and `1.0`.
  bool operator==(const Value& other) const;

private:
  template <class T, class... Options>
  static constexpr std::size_t index_of(std::variant<Options...>* /*variant*/) {
    std::size_t index = 0;
    (void)((std::same_as<T, Options> || (++index, false)) || ...);
    return index;
  }

  Variant data_;
};

/// The value as a story prints it.
std::string to_string(const Value& value);
std::ostream& operator<<(std::ostream& out, const Value& value);

}  // namespace troupe
