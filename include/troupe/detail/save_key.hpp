#pragma once

// What a `SaveKey` can be made of.

#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <tuple>
#include <type_traits>
#include <variant>

#include <boost/describe/members.hpp>
#include <boost/json/conversion.hpp>
#include <boost/json/value.hpp>
#include <boost/json/value_from.hpp>
#include <boost/json/value_to.hpp>
#include <boost/mp11/algorithm.hpp>

#include <troupe/handle.hpp>

namespace troupe {

// A handle in a `SaveKey` is `{"$handle": "Npc", "id": 42}`. These are templates so that a host's own come first.

template <std::same_as<Handle> T>
void tag_invoke(boost::json::value_from_tag /*tag*/, boost::json::value& json, const T& handle) {
  json = {{"$handle", handle.kind()}, {"id", handle.id()}};
}

template <std::same_as<Handle> T>
T tag_invoke(boost::json::value_to_tag<T> /*tag*/, const boost::json::value& json) {
  const boost::json::string& kind = json.at("$handle").as_string();
  return {{kind.data(), kind.size()}, json.at("id").to_number<std::uint64_t>()};
}

}  // namespace troupe

namespace troupe::detail {

template <class T>
concept HasOwnConversion =
    requires(boost::json::value& json, T value) { tag_invoke(boost::json::value_from_tag(), json, std::move(value)); };

template <class T>
concept OptionalOrVariant =
    boost::mp11::mp_similar<T, std::optional<int>>::value || boost::mp11::mp_similar<T, std::variant<int>>::value;

/// Whether Boost.JSON converts a `T` both ways. Its own traits look only at the outermost type, and a part that it
/// cannot convert gives pages of errors. The depth is bounded because a type may contain itself.
template <class T, int depth = 6>
constexpr bool converts_with_json() {
  namespace json = boost::json;
  namespace mp11 = boost::mp11;
  [[maybe_unused]] const auto all_convert = []<class... Parts>(mp11::mp_list<Parts...> /*parts*/) {
    return (converts_with_json<std::remove_cvref_t<Parts>, depth - 1>() && ...);
  };
  constexpr bool outermost = json::has_value_from<T>::value && json::has_value_to<T>::value;
  constexpr bool converts_itself = (HasOwnConversion<T> && !OptionalOrVariant<T>) || std::is_same_v<T, json::object>;
  if constexpr (depth == 0 || !outermost || converts_itself) {
    return outermost;
  } else if constexpr (OptionalOrVariant<T>) {
    return all_convert(mp11::mp_rename<T, mp11::mp_list>());
  } else if constexpr (json::is_string_like<T>::value) {
    return std::is_constructible_v<T, const char*, std::size_t>;
  } else if constexpr (std::ranges::range<T>) {
    return all_convert(mp11::mp_list<std::ranges::range_value_t<T>>());
  } else if constexpr (json::is_tuple_like<T>::value) {
    return [&]<std::size_t... index>(std::index_sequence<index...>) {
      return all_convert(mp11::mp_list<std::tuple_element_t<index, T>...>());
    }(std::make_index_sequence<std::tuple_size_v<T>>());
  } else if constexpr (json::is_described_class<T>::value) {
    using Described = boost::describe::describe_members<T, boost::describe::mod_public>;
    return std::is_default_constructible_v<T> && [&]<class... Members>(mp11::mp_list<Members...>) {
      return all_convert(mp11::mp_list<decltype(std::declval<T&>().*Members::pointer)...>());
    }(mp11::mp_rename<Described, mp11::mp_list>());
  } else {
    return true;
  }
}

}  // namespace troupe::detail
