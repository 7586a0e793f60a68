#pragma once

#include <functional>
#include <string_view>
#include <utility>

namespace troupe::detail {

using ErrorReporter = std::function<void(std::string_view)>;

/// While one of these exists, the thread is inside Troupe or inside code that Troupe called, so it must
/// not block on an answer. What a callback throws meanwhile goes to the innermost reporter.
class HostScope {
public:
  explicit HostScope(const ErrorReporter* reporter = nullptr)
      : outer_(std::exchange(innermost, this)), reporter_(reporter) {}
  HostScope(const HostScope&) = delete;
  HostScope& operator=(const HostScope&) = delete;
  ~HostScope() { innermost = outer_; }

  static bool active() { return innermost != nullptr; }
  /// Reports the exception being handled; to standard error if no scope has a reporter.
  static void report_exception() noexcept;

private:
  static inline thread_local constinit const HostScope* innermost = nullptr;

  const HostScope* outer_;
  const ErrorReporter* reporter_;
};

/// Calls an observer or callback, which has nobody to throw to.
void call_host(const auto& callback) noexcept {
  const HostScope scope;
  try {
    callback();
  } catch (...) {
    HostScope::report_exception();
  }
}

}  // namespace troupe::detail
