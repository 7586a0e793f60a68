#include "save/stand_ins.hpp"

#include <algorithm>
#include <type_traits>

namespace troupe::save {
namespace {

/// The values directly inside a collection: an `Array`, or a map.
template <class T>
auto& members_of(T& collection) {
  if constexpr (requires { collection.fields; }) {
    return collection.fields;
  } else if constexpr (requires { collection.arguments; }) {
    return collection.arguments;
  } else {
    return collection;
  }
}

template <class T>
concept Collection = detail::OneOf<T, Array, Map, Record, Closure>;

void merge(Array& live, const Array& stand_in, const Array& whole) {
  for (std::size_t at = 0; at < std::min({live.size(), stand_in.size(), whole.size()}); ++at) {
    // Once an array has grown or shrunk, an element that differs may be another one.
    if (live.size() == stand_in.size() || live[at] == stand_in[at])
      live[at] = made_whole(live[at], stand_in[at], whole[at], false);
  }
}

template <class Key>
void merge(std::map<Key, Value>& live, const std::map<Key, Value>& stand_in, const std::map<Key, Value>& whole) {
  for (auto& [key, value] : live) {
    if (stand_in.contains(key) && whole.contains(key))
      value = made_whole(value, stand_in.at(key), whole.at(key), false);
  }
}

}  // namespace

Value respelt(const Value& value, const std::function<std::string(const std::string&)>& item,
              const std::function<std::string(const std::string&)>& path) {
  const auto respell = [&]<class T>(T held) -> Value {
    if constexpr (std::same_as<T, List>) {
      std::ranges::transform(held.items, held.items.begin(), item);
      std::ranges::sort(held.items);
    }
    if constexpr (std::same_as<T, DivertTarget>) held.path = path(held.path);
    if constexpr (std::same_as<T, Closure>) held.function = path(held.function);
    if constexpr (detail::OneOf<T, Array, Closure>) {
      for (Value& member : members_of(held)) member = respelt(member, item, path);
    } else if constexpr (Collection<T>) {
      for (auto& member : members_of(held)) member.second = respelt(member.second, item, path);
    }
    return held;
  };
  return std::visit(respell, value.variant());
}

Value made_whole(const Value& live, const Value& stand_in, const Value& whole, bool is_state) {
  if (live == stand_in) return whole;
  const auto complete = [&]<class T>(T held) -> Value {
    if (!stand_in.is<T>() || !whole.is<T>()) return held;
    if constexpr (std::same_as<T, List>) {
      const std::vector<std::string>& all = whole.as<List>().items;
      if (is_state && all.size() == 1) return held;
      for (const std::string& item : all) {
        if (!stand_in.as<List>().contains(item) && !held.contains(item)) held.items.push_back(item);
      }
    } else if constexpr (Collection<T>) {
      merge(members_of(held), members_of(stand_in.as<T>()), members_of(whole.as<T>()));
    }
    return held;
  };
  return std::visit(complete, live.variant());
}

}  // namespace troupe::save
