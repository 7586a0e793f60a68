#pragma once

/// @file
/// Flows, worlds and registries as CAF actors. Link `troupe::caf`. docs/caf.md is the manual.

#include <cstddef>
#include <string>
#include <string_view>

#include <boost/mp11/algorithm.hpp>
#include <caf/all.hpp>

#include <troupe/messages.hpp>
#include <troupe/troupe.hpp>

namespace troupe {

/// The CAF actor that is this flow or world, or the registry of a kind. Any thread may call these.
///
/// It answers the requests of <troupe/messages.hpp>, in order with the C++ calls, and refuses any other message with
/// `caf::sec::unexpected_message`. It exits when the flow is despawned or the world stops, and its handle does not
/// delay that. An exit message with a reason, such as a link sends, despawns a flow; to a world or a registry, it
/// stops the world. The actor then exits with that reason.
[[nodiscard]] caf::actor as_actor(const Flow& flow);
[[nodiscard]] caf::actor as_actor(const World& world);
/// Throws `UnknownName`.
[[nodiscard]] caf::actor as_actor(const World& world, std::string_view kind);
template <HandleKind K>
[[nodiscard]] caf::actor as_actor(const RegistryRef<K>& registry) {
  return as_actor(registry.world(), registry.name());
}

/// The error that one of those actors answered, as its C++ call would have thrown it. An actor that has exited gives
/// `Gone`, and a refused message `InvalidArgument`. Any other error of CAF's, such as a timeout, gives `Io`.
[[nodiscard]] Error to_error(const caf::error& error);

/// Lets Troupe's messages cross between processes. Call it in each, before the system starts.
void add_message_types(caf::actor_system_config& config);

namespace msg {

/// To a world: sends this actor each later `Event`, until it exits or is unsubscribed, or the world stops.
struct Subscribe {
  caf::actor subscriber;
};
/// An event that is already on its way may still arrive.
struct Unsubscribe {
  caf::actor subscriber;
};

using AllTypes = boost::mp11::mp_push_back<PlainTypes, Subscribe, Unsubscribe>;

}  // namespace msg

// What CAF needs to know of the messages.

namespace detail {

template <class T>
concept CafMessage = boost::mp11::mp_contains<msg::AllTypes, T>::value;

template <CafMessage T>
inline constexpr std::size_t message_index = boost::mp11::mp_find<msg::AllTypes, T>::value;

/// Such as `troupe::msg::Advance`.
const std::string& message_name(std::size_t index);

}  // namespace detail

#if CAF_VERSION == 1706

template <class Inspector, detail::CafMessage T>
typename Inspector::result_type inspect(Inspector& inspector, T& message) {
  constexpr std::size_t index = detail::message_index<T>;
  const auto name = caf::meta::type_name(detail::message_name(index).c_str());
  if constexpr (!detail::PlainMessage<T>) {
    return inspector(name, message.subscriber);
  } else if constexpr (Inspector::reads_state) {
    std::string text = detail::encode_message(index, &message);
    return inspector(name, text);
  } else {
    std::string text;
    if (caf::error error = inspector(name, text)) return error;
    return detail::decode_message(index, text, &message) ? caf::error() : caf::make_error(caf::sec::invalid_argument);
  }
}

#else

template <class Inspector, detail::CafMessage T>
bool inspect(Inspector& inspector, T& message) {
  constexpr std::size_t index = detail::message_index<T>;
  if constexpr (!detail::PlainMessage<T>) {
    return inspector.apply(message.subscriber);
  } else {
    return inspector.apply([&] { return detail::encode_message(index, &message); },
                           [&](std::string text) { return detail::decode_message(index, text, &message); });
  }
}

/// Troupe's type ids are the 256 from this one, so a host's own blocks must leave those out.
inline constexpr caf::type_id_t first_type_id = 3840;

#endif

namespace msg {
using troupe::inspect;  // NOLINT(misc-unused-using-decls): CAF finds it through its argument.
}

}  // namespace troupe

#if CAF_VERSION != 1706
template <troupe::detail::CafMessage T>
struct caf::type_id<T> {
  static constexpr type_id_t value = troupe::first_type_id + troupe::detail::message_index<T>;
};
#endif
