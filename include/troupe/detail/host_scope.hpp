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
  /// The innermost reporter, which may be empty. A copy is safe to use after its runtime has gone.
  static const ErrorReporter& reporter() noexcept;
  /// To standard error, if `reporter` is empty or throws.
  static void report(const ErrorReporter& reporter, std::string_view message) noexcept;

private:
  static inline thread_local constinit const HostScope* innermost = nullptr;

  const HostScope* outer_;
  const ErrorReporter* reporter_;
};

/// Runs `work`, which has nobody to throw to.
void contain_errors(const auto& work) noexcept {
  const HostScope scope;
  try {
    work();
  } catch (...) {
    HostScope::report_exception();
  }
}

/// Set on a thread that may keep back work to run it next. Calling it lets other threads have that work.
inline thread_local void (*release_kept_work)() = nullptr;

/// The one way into the host's code, which may be slow, so no other work is left waiting behind it.
decltype(auto) enter_host(auto&& callback) {
  if (release_kept_work != nullptr) release_kept_work();
  return callback();
}

/// Calls an observer or callback, which has nobody to throw to.
void call_host(const auto& callback) noexcept {
  contain_errors([&] { enter_host(callback); });
}

}  // namespace troupe::detail
