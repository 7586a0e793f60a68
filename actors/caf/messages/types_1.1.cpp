#include <array>
#include <cstdint>
#include <string>

#include <caf/detail/make_meta_object.hpp>
#include <caf/detail/meta_object.hpp>

#include "actors/caf/messages/types.hpp"

namespace troupe::actors::version {

/// An `ErrorCode` plus one, since to CAF zero is no error.
enum class ErrorNumber : std::uint8_t {};

constexpr ErrorCode code_of(ErrorNumber number) { return static_cast<ErrorCode>(static_cast<int>(number) - 1); }

template <class Inspector>
bool inspect(Inspector& inspector, ErrorNumber& number) {
  if constexpr (!Inspector::is_loading) {
    if (inspector.has_human_readable_format()) return inspector.value(to_string(code_of(number)));
  }
  return inspector.apply([&] { return static_cast<std::uint8_t>(number); },
                         [&](std::uint8_t read) { number = ErrorNumber{read}; });
}

}  // namespace troupe::actors::version

CAF_ERROR_CODE_ENUM(troupe::actors::version::ErrorNumber)

template <>
struct caf::type_id<troupe::actors::version::ErrorNumber> {
  static constexpr type_id_t value = troupe::first_type_id + boost::mp11::mp_size<troupe::msg::AllTypes>::value;
};

namespace troupe {
namespace {

template <class... Types>
bool register_types(boost::mp11::mp_list<Types...> /*types*/) noexcept {
  using caf::detail::make_meta_object;
  const std::array objects{make_meta_object<Types>(detail::message_name(detail::message_index<Types>))...,
                           make_meta_object<actors::version::ErrorNumber>("troupe::ErrorCode")};
  caf::detail::set_global_meta_objects(first_type_id, objects);
  return true;
}

// CAF's table of types must not grow while a system runs, and even a message within one process needs its entry.
[[maybe_unused]] const bool types_are_registered = register_types(msg::AllTypes());

}  // namespace

void add_message_types(caf::actor_system_config& /*config*/) {}

caf::error actors::version::to_caf_error(const Error& error) {
  return {static_cast<ErrorNumber>(static_cast<int>(error.code()) + 1), std::string(error.what())};
}

std::optional<Error> actors::version::from_caf_error(const caf::error& error) {
  if (!error || error.category() != caf::type_id_v<ErrorNumber>) return {};
  return Error(code_of(ErrorNumber{error.code()}), std::string(error.what()));
}

}  // namespace troupe
