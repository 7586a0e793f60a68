#pragma once

#include <exception>
#include <utility>
#include <variant>

#include <troupe/future.hpp>

#include "core/variable_edit.hpp"

namespace troupe::actors {

/// The answer to a write by the host: nothing for a `set`, and the new value for an `add` or a `subtract`.
class EditReply {
public:
  EditReply() = default;
  template <class T>
  EditReply(detail::Reply<T> reply) : reply_(std::move(reply)) {}

  /// `error` is null if the edit was made. The edit's handles must not outlast the answer, so this empties it.
  void answer(detail::VariableEdit& edit, const std::exception_ptr& error) {
    edit.writes.clear();
    if (error) return (*this)(error);
    if (auto* sum = std::get_if<detail::Reply<Value>>(&reply_)) return (*sum)(std::move(edit.result));
    std::get<detail::Reply<void>>(reply_)(std::monostate{});
  }

  void operator()(const std::exception_ptr& error) {
    std::visit([&](auto& reply) { reply(error); }, reply_);
  }

private:
  std::variant<detail::Reply<void>, detail::Reply<Value>> reply_;
};

/// What `work` throws, as an `Error`; or null.
std::exception_ptr error_from(const auto& work) {
  try {
    work();
    return nullptr;
  } catch (...) {
    return detail::current_error();
  }
}

}  // namespace troupe::actors
