#pragma once

#include <array>
#include <random>
#include <string>
#include <vector>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

namespace troupe::fuzz {

inline void gather_parts(boost::json::value& value, std::vector<boost::json::value*>& all) {
  all.push_back(&value);
  if (boost::json::array* array = value.if_array())
    for (boost::json::value& element : *array) gather_parts(element, all);
  if (boost::json::object* object = value.if_object())
    for (auto& member : *object) gather_parts(member.value(), all);
}

/// JSON that is still well formed, with one part removed, or added or replaced from elsewhere in it.
inline std::string damaged(boost::json::value whole, std::mt19937& random) {
  std::vector<boost::json::value*> parts;
  gather_parts(whole, parts);
  const auto any_part = [&]() -> boost::json::value& { return *parts[random() % parts.size()]; };
  const auto place_in = [&](auto& items) { return items.begin() + random() % items.size(); };
  boost::json::value& victim = any_part();
  boost::json::value other = any_part();
  for (int tries = 0; tries < 8 && other.kind() != victim.kind(); ++tries) other = any_part();

  const auto splice = [&](auto* items, auto* donor, auto add) {
    if (items == nullptr || items->empty() || random() % 3 == 0) return false;
    if (donor != nullptr && !donor->empty() && random() % 2 == 0) return add(*items, *place_in(*donor)), true;
    return items->erase(place_in(*items)), true;
  };
  if (victim.is_number()) {
    victim = std::array<std::int64_t, 7>{-1, 0, 1, 2, 3, INT32_MAX, UINT32_MAX}[random() % 7];
  } else if (!splice(victim.if_array(), other.if_array(),
                     [&](auto& to, auto& item) { to.insert(place_in(to), item); }) &&
             !splice(victim.if_object(), other.if_object(),
                     [](auto& to, auto& item) { to[item.key()] = item.value(); })) {
    victim = std::move(other);
  }
  return boost::json::serialize(whole);
}

}  // namespace troupe::fuzz
