#include "actors/caf/messages/protocol.hpp"

#include <array>
#include <string>
#include <string_view>

#include <boost/core/demangle.hpp>

#include "actors/caf/messages/types.hpp"

namespace troupe {
namespace {

template <class... Types>
auto names_of(boost::mp11::mp_list<Types...> /*types*/) {
  return std::array{boost::core::demangle(typeid(Types).name())...};
}

void trace_as(const actors::Actor& receiver, std::string_view name) {
  if (const auto& trace = receiver.mailbox().options().trace_request) trace(receiver, name);
}

}  // namespace

const std::string& detail::message_name(std::size_t index) {
  // Never destroyed, since CAF 1.1 keeps views of them.
  static const auto* const names = new auto(names_of(msg::AllTypes()));
  return names->at(index);
}

Error to_error(const caf::error& error) {
  if (auto own = actors::version::from_caf_error(error)) return *own;
  if (error == caf::sec::request_receiver_down) return Result<void>(detail::gone_error()).error();
  if (error == caf::sec::unexpected_message)
    return {ErrorCode::InvalidArgument, "the actor takes no such message; see <troupe/messages.hpp>"};
  return {ErrorCode::Io, "CAF reports " + to_string(error)};
}

namespace actors {

caf::message answer_of(Flow&& flow) { return answer_of(as_actor(flow)); }
caf::message answer_of(RestoredFlow restored) {
  return caf::make_message(as_actor(restored.flow), std::move(restored.loaded));
}
caf::message answer_of(std::map<std::string, Value> variables) {
  return answer_of(msg::Variables{std::move(variables)});
}
caf::message answer_of(HandleRetentionMetrics retention) { return answer_of(msg::Retention{std::move(retention)}); }
caf::message answer_of(std::vector<Recipe> recipes) { return answer_of(msg::RecipeList{std::move(recipes)}); }
caf::message answer_of(std::optional<Handle> handle) { return answer_of(handle ? Value(std::move(*handle)) : Value()); }

Requester::Requester(Actor& receiver, caf::mailbox_element& element)
    : address_(version::return_address(receiver.mailbox().ctrl(), element)) {}

void Requester::answer(caf::message answer) const {
  if (!answer.empty() || address_.id.is_request()) version::answer(address_, std::move(answer));
}

void Requester::fail(const caf::error& error) const {
  if (!version::answer(address_, caf::make_message(error))) throw to_error(error);
}

void Requester::fail(const Error& error) const { fail(version::to_caf_error(error)); }

void trace_request(const Actor& receiver, std::size_t message_index) {
  trace_as(receiver, std::string_view(detail::message_name(message_index)).substr(std::size("troupe::") - 1));
}

void refuse(Actor& receiver, caf::mailbox_element& element) {
  trace_as(receiver, "unexpected message");
  // To answer an answer could go on for ever.
  if (element.mid.is_response() || version::get_if<caf::error>(element) != nullptr) return;
  Requester(receiver, element).fail(caf::make_error(caf::sec::unexpected_message));
}

void report_failure(Future<void> stop) {
  stop.then([](Result<void> result) {
    if (!result && result.error().code() != ErrorCode::Gone) throw result.error();
  });
}

}  // namespace actors
}  // namespace troupe
