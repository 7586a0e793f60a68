// A message on the wire is JSON text. A struct is an array of its members, which Boost.PFR lists, so none is missed.

#include <array>
#include <exception>
#include <ranges>
#include <tuple>
#include <type_traits>
#include <utility>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value_from.hpp>
#include <boost/json/value_to.hpp>
#include <boost/pfr/core.hpp>

#include <troupe/json.hpp>
#include <troupe/messages.hpp>

namespace troupe::detail {
namespace wire {
namespace {

namespace json = boost::json;
namespace mp11 = boost::mp11;

template <class T, template <class...> class Template>
constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
json::value write(const T& value);

template <class... Parts>
json::value write_each(const Parts&... parts) {
  json::array array;
  (array.push_back(write(parts)), ...);
  return array;
}

template <class T>
json::value write(const T& value) {
  if constexpr (OneOf<T, Value, Handle>) {
    return to_json(Value(value));
  } else if constexpr (std::same_as<T, EntryMark>) {
    return nullptr;
  } else if constexpr (std::same_as<T, Error>) {
    return write_each(value.code(), std::string(value.what()));
  } else if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
    return json::value_from(value);
  } else if constexpr (std::is_enum_v<T>) {
    return write(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (is_a<T, std::optional>) {
    return value ? write_each(*value) : write_each();
  } else if constexpr (is_a<T, std::variant>) {
    return std::visit([&](const auto& held) { return write_each(value.index(), held); }, value);
  } else if constexpr (is_a<T, std::pair>) {
    return write_each(value.first, value.second);
  } else if constexpr (std::ranges::range<T>) {
    json::array array;
    for (const auto& element : value) array.push_back(write(element));
    return array;
  } else {
    return std::apply([](const auto&... members) { return write_each(members...); }, boost::pfr::structure_tie(value));
  }
}

/// Throws if the JSON is not a `T`.
template <class T>
T read(const json::value& value);

const json::array& array_of(const json::value& value, std::size_t size) {
  if (value.as_array().size() != size) throw Error(ErrorCode::InvalidArgument, "the array is of the wrong size");
  return value.get_array();
}

template <class T, std::size_t... Index>
T read_struct(const json::value& value, std::index_sequence<Index...> /*members*/) {
  [[maybe_unused]] const json::array& members = array_of(value, sizeof...(Index));
  return T{read<boost::pfr::tuple_element_t<Index, T>>(members[Index])...};
}

template <class T>
T read_variant(const json::array& parts) {
  const auto index = read<std::size_t>(parts[0]);
  if (index >= std::variant_size_v<T>) throw Error(ErrorCode::InvalidArgument, "there is no such alternative");
  return mp11::mp_with_index<std::variant_size_v<T>>(index, [&](auto held) {
    return T(std::in_place_index<held>, read<std::variant_alternative_t<held, T>>(parts[1]));
  });
}

template <class T>
T read(const json::value& value) {
  if constexpr (std::same_as<T, Value>) {
    return value_from_json(value);
  } else if constexpr (std::same_as<T, Handle>) {
    return value_from_json(value).as<Handle>();
  } else if constexpr (std::same_as<T, EntryMark>) {
    return {};
  } else if constexpr (std::same_as<T, Error>) {
    const auto [code, message] = read<std::pair<ErrorCode, std::string>>(value);
    return {code, message};
  } else if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
    return json::value_to<T>(value);
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<T>(read<std::underlying_type_t<T>>(value));
  } else if constexpr (is_a<T, std::optional>) {
    return value.as_array().empty() ? T() : T(read<typename T::value_type>(array_of(value, 1)[0]));
  } else if constexpr (is_a<T, std::variant>) {
    return read_variant<T>(array_of(value, 2));
  } else if constexpr (is_a<T, std::pair>) {
    const json::array& parts = array_of(value, 2);
    return {read<std::remove_const_t<typename T::first_type>>(parts[0]), read<typename T::second_type>(parts[1])};
  } else if constexpr (std::ranges::range<T>) {
    T elements;
    for (const json::value& element : value.as_array())
      elements.insert(elements.end(), read<std::ranges::range_value_t<T>>(element));
    return elements;
  } else {
    return read_struct<T>(value, std::make_index_sequence<boost::pfr::tuple_size_v<T>>());
  }
}

struct Codec {
  json::value (*write)(const void* message);
  void (*read)(const json::value& value, void* message);
};

template <class... Types>
constexpr std::array<Codec, sizeof...(Types)> codecs_of(mp11::mp_list<Types...> /*types*/) {
  return {
      Codec{[](const void* message) { return write(*static_cast<const Types*>(message)); },
            [](const json::value& value, void* message) { *static_cast<Types*>(message) = read<Types>(value); }}...};
}

constexpr auto codecs = codecs_of(msg::PlainTypes());

}  // namespace
}  // namespace wire

std::string encode_message(std::size_t type, const void* message) {
  return boost::json::serialize(wire::codecs.at(type).write(message));
}

bool decode_message(std::size_t type, std::string_view text, void* message) {
  boost::json::parse_options options;
  options.max_depth = LoadLimits().nesting;
  options.allow_invalid_utf8 = true;  // The receiver judges a string, as it does one from its own process.
  try {
    wire::codecs.at(type).read(boost::json::parse(text, {}, options), message);
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace troupe::detail
