#pragma once

// From a CAF message to a call of the C++ API, and from its result to the answer.

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <troupe/caf.hpp>

#include "actors/caf/mailbox.hpp"

namespace troupe::actors {

// What a result is as an answer.

template <class T>
caf::message answer_of(T result) {
  return caf::make_message(std::move(result));
}
inline caf::message answer_of(std::monostate /*nothing*/) { return {}; }
caf::message answer_of(Flow&& flow);
caf::message answer_of(RestoredFlow restored);
caf::message answer_of(std::map<std::string, Value> variables);
caf::message answer_of(HandleRetentionMetrics retention);
caf::message answer_of(std::vector<Recipe> recipes);
caf::message answer_of(std::optional<Handle> handle);

/// Where one message's answer goes.
class Requester {
public:
  Requester(Actor& receiver, caf::mailbox_element& element);

  /// As CAF's own actors do, it sends an empty answer only to a request.
  void answer(caf::message answer) const;
  /// With nobody to tell, it throws the error, which then goes to `RuntimeOptions::on_error`.
  void fail(const caf::error& error) const;
  void fail(const Error& error) const;

  template <class T>
  void answer_with(Future<T> future) const {
    future.then([requester = *this](Result<T> result) {
      if (!result) return requester.fail(result.error());
      requester.answer(answer_of(std::move(result).value()));
    });
  }
  template <class T>
  void answer_with(T result) const {
    answer(answer_of(std::move(result)));
  }

private:
  version::ReturnAddress address_;
};

/// Notes a request in the test kit's trace.
void trace_request(const Actor& receiver, std::size_t message_index);
/// For a message that is none of the actor's requests.
void refuse(Actor& receiver, caf::mailbox_element& element);
/// Nobody waits for the stop that an exit message asks for.
void report_failure(Future<void> stop);

/// `Handlers` has an `operator()` for each request, which gives the result or a future of it, and `stop`.
template <class Handlers>
class ProtocolOf final : public Protocol {
public:
  ProtocolOf(Actor& actor, const auto&... parts) : actor_(actor), handlers_(parts...) {}

  void receive(caf::mailbox_element& element) override {
    if (!serve_any(element, boost::mp11::mp_filter<Handles, msg::AllTypes>())) refuse(actor_, element);
  }
  void stop() override { report_failure(handlers_.stop()); }

private:
  template <class Request>
  using Handles = std::is_invocable<const Handlers&, const Request&>;

  template <class... Requests>
  bool serve_any(caf::mailbox_element& element, boost::mp11::mp_list<Requests...> /*requests*/) {
    return !element.mid.is_response() && (serve<Requests>(element) || ...);
  }

  template <class Request>
  bool serve(caf::mailbox_element& element) {
    const auto* request = version::get_if<Request>(element);
    if (request == nullptr) return false;
    trace_request(actor_, detail::message_index<Request>);
    const Requester requester(actor_, element);
    try {
      requester.answer_with(handlers_(*request));
    } catch (...) {
      requester.fail(Result<void>(detail::current_error()).error());
    }
    return true;
  }

  Actor& actor_;  // The handlers keep it alive.
  Handlers handlers_;
};

}  // namespace troupe::actors
