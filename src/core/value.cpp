#include <algorithm>
#include <array>
#include <mutex>
#include <ostream>
#include <shared_mutex>

#include <fmt/format.h>

#include <troupe/detail/bind.hpp>
#include <troupe/turn.hpp>

#include "story/names.hpp"
#include "vm/print.hpp"

namespace troupe {
namespace {

constexpr std::array<std::string_view, std::variant_size_v<Value::Variant>> type_names{
    "null",     "a bool",   "an int", "a float",  "a string", "a list", "a divert target",
    "a handle", "an array", "a map",  "a record", "a closure"};

struct KindNames {
  std::shared_mutex mutex;
  story::Names names;
};

/// Never destroyed, because a handle in another static object may outlive it.
KindNames& kind_names() {
  static auto* const names = new KindNames;
  return *names;
}

std::string_view item_name(std::string_view full_name) { return full_name.substr(full_name.find('.') + 1); }

struct Printer {
  std::string operator()(Null /*null*/) const { return "null"; }
  std::string operator()(bool value) const { return value ? "true" : "false"; }
  std::string operator()(std::int32_t value) const { return std::to_string(value); }
  std::string operator()(float value) const { return vm::float_text(value); }
  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(const DivertTarget& target) const { return fmt::format("DivertTargetValue({})", target.path); }
  std::string operator()(const Handle& handle) const { return fmt::format("handle {}#{}", handle.kind(), handle.id()); }
  std::string operator()(const List& list) const { return joined(list.items, item_name); }
  std::string operator()(const Array& array) const { return '[' + joined(array, *this) + ']'; }
  std::string operator()(const Map& map) const { return '{' + joined(map, *this) + '}'; }
  std::string operator()(const Record& record) const { return record.type + " {" + joined(record.fields, *this) + '}'; }
  std::string operator()(const Closure& closure) const {
    return closure.function + '(' + joined(closure.arguments, *this) + ')';
  }
  std::string operator()(const Value& value) const { return std::visit(*this, value.variant()); }
  std::string operator()(const MapKey& key) const { return std::visit(*this, key); }

  template <class Key>
  std::string operator()(const std::pair<const Key, Value>& entry) const {
    return (*this)(entry.first) + ": " + (*this)(entry.second);
  }

  static std::string joined(const auto& members, const auto& print) {
    std::string text;
    std::string_view separator;
    for (const auto& member : members) text.append(std::exchange(separator, ", ")).append(print(member));
    return text;
  }
};

}  // namespace

detail::KindId detail::kind_id(std::string_view name) {
  const std::scoped_lock lock(kind_names().mutex);
  return kind_names().names.add(name);
}

std::string_view detail::kind_name(KindId id) {
  const std::shared_lock lock(kind_names().mutex);
  return kind_names().names[id];
}

void detail::throw_wrong_type(std::size_t wanted, std::size_t found) {
  throw Error(ErrorCode::InvalidArgument, fmt::format("expected {}, found {}", type_names[wanted], type_names[found]));
}

void detail::throw_not_32_bits(const std::string& number) {
  throw Error(ErrorCode::InvalidArgument,
              number + " does not fit in ink's 32-bit int; pass it as a string or a handle");
}

void detail::throw_wrong_argument(std::size_t index, const Error& cause) {
  throw Error(ErrorCode::InvalidArgument, fmt::format("argument {}: {}", index + 1, cause.what()));
}

bool List::contains(std::string_view item) const {
  return std::ranges::any_of(items, [&](std::string_view held) { return held == item || item_name(held) == item; });
}

bool Record::operator==(const Record& other) const = default;
bool Closure::operator==(const Closure& other) const = default;
bool Value::operator==(const Value& other) const { return data_ == other.data_; }

std::string_view Value::type_name() const { return type_names[data_.index()]; }

std::string to_string(const Value& value) { return Printer{}(value); }
std::ostream& operator<<(std::ostream& out, const Value& value) { return out << to_string(value); }

std::string Turn::text() const {
  std::string all;
  for (const Line& line : lines) all.append(line.text).append("\n");
  return all;
}

std::string_view to_string(Status status) {
  constexpr std::array<std::string_view, 6> words{"ready", "choosing", "waiting", "sleeping", "ended", "faulted"};
  return words[static_cast<std::size_t>(status)];
}

std::string_view to_string(ErrorCode code) {
  constexpr std::array<std::string_view, 13> words{
      "io",          "bad_story", "bad_save",    "bad_policy", "bad_binding", "unknown_name",  "invalid_argument",
      "wrong_state", "stale",     "story_fault", "limit",      "gone",        "would_deadlock"};
  return words[static_cast<std::size_t>(code)];
}

}  // namespace troupe
