#include <cstdio>
#include <new>

#include <troupe/detail/host_scope.hpp>

#include "core/host_calls.hpp"

namespace troupe::detail {

void HostScope::report_exception() noexcept {
  try {
    report(reporter(), "a callback threw: " + current_exception_message());
  } catch (const std::bad_alloc&) {
    report(reporter(), "a callback threw, and there was no memory to say what");
  }
}

const ErrorReporter& HostScope::reporter() noexcept {
  static const ErrorReporter none;
  const HostScope* scope = innermost;
  while (scope != nullptr && (scope->reporter_ == nullptr || !*scope->reporter_)) scope = scope->outer_;
  return scope != nullptr ? *scope->reporter_ : none;
}

void HostScope::report(const ErrorReporter& reporter, std::string_view message) noexcept {
  try {
    if (reporter) return reporter(message);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the reporter threw too, so the message goes to standard error.
  }
  std::fprintf(stderr, "troupe: %.*s\n", static_cast<int>(message.size()), message.data());
}

}  // namespace troupe::detail
