#include <cstdio>

#include <fmt/core.h>

#include <troupe/detail/host_scope.hpp>

#include "core/host_calls.hpp"

namespace troupe::detail {

void HostScope::report_exception() noexcept {
  const std::string message = "a callback threw: " + current_exception_message();
  const HostScope* scope = innermost;
  while (scope != nullptr && (scope->reporter_ == nullptr || !*scope->reporter_)) scope = scope->outer_;
  try {
    if (scope != nullptr) return (*scope->reporter_)(message);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the reporter threw too, so the message goes to standard error.
  }
  std::fputs(fmt::format("troupe: {}\n", message).c_str(), stderr);
}

}  // namespace troupe::detail
