#include <cstdint>
#include <string>
#include <typeinfo>

#include "actors/caf/messages/types.hpp"

namespace troupe {
namespace {

// A code here is an `ErrorCode` plus one, since to CAF zero is no error.
constexpr caf::atom_value error_category = caf::atom("troupe");

std::string render_error(std::uint8_t code, caf::atom_value category, const caf::message& context) {
  const Error error = to_error(caf::error(code, category, context));
  return std::string(to_string(error.code())) + ": " + error.what();
}

}  // namespace

// `add_message_type` would also compile a stream and a vector of each.
void add_message_types(caf::actor_system_config& config) {
  boost::mp11::mp_for_each<boost::mp11::mp_transform<std::type_identity, msg::AllTypes>>(
      [&]<class T>(std::type_identity<T>) {
        const std::string& name = detail::message_name(detail::message_index<T>);
        config.type_names_by_rtti.emplace(typeid(T), name);
        config.value_factories_by_name.emplace(name, &caf::make_type_erased_value<T>);
        config.value_factories_by_rtti.emplace(typeid(T), &caf::make_type_erased_value<T>);
      });
  config.add_error_category(error_category, render_error);
}

caf::error actors::version::to_caf_error(const Error& error) {
  return {static_cast<std::uint8_t>(static_cast<int>(error.code()) + 1), error_category,
          caf::make_message(std::string(error.what()))};
}

std::optional<Error> actors::version::from_caf_error(const caf::error& error) {
  if (!error || error.category() != error_category || !error.context().match_elements<std::string>()) return {};
  return Error(static_cast<ErrorCode>(error.code() - 1), error.context().get_as<std::string>(0));
}

}  // namespace troupe
