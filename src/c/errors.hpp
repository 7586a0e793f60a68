#pragma once

// Exceptions become codes on the way out to C, and a callback's codes become exceptions on the way back in.

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <troupe/error.hpp>
#include <troupe/troupe.h>

namespace troupe::c {

inline constexpr bool has_actors = TROUPE_C_HAS_ACTORS;

/// A call that this layer itself refuses. The function's name goes in front of the message.
class Refusal : public std::runtime_error {
public:
  Refusal(troupe_code code, const std::string& message) : std::runtime_error(message), code(code) {}

  troupe_code code;
};

/// In a callback, a null argument is often what a failed accessor gave.
class NullRefusal : public Refusal {
public:
  explicit NullRefusal(const std::string& message) : Refusal(TROUPE_INVALID_ARGUMENT, message) {}
};

[[noreturn]] void refuse(const std::string& message, troupe_code code = TROUPE_INVALID_ARGUMENT);
[[noreturn]] void refuse_without_actors();

constexpr troupe_code code_of(ErrorCode code) { return static_cast<troupe_code>(code) + TROUPE_IO; }

/// Each makes the exception being handled the thread's error.
troupe_code note_failure(const char* function) noexcept;
void note_accessor_failure(const char* function) noexcept;

/// The body of a function that returns a code.
troupe_code attempt(const char* function, const auto& work) noexcept {
  try {
    work();
    return TROUPE_OK;
  } catch (...) {
    return note_failure(function);
  }
}

/// Does work that needs the actors. A build without them refuses, and links nothing that `work` names.
auto with_actors(const auto& work) -> decltype(work()) {
  if constexpr (has_actors) {
    return work();
  } else {
    refuse_without_actors();
  }
}

troupe_code attempt_with_actors(const char* function, const auto& work) noexcept {
  return attempt(function, [&] { with_actors(work); });
}

/// The body of an accessor, which gives zero if it fails.
auto inspect(const char* function, const auto& read) noexcept -> decltype(read()) {
  try {
    return read();
  } catch (...) {
    note_accessor_failure(function);
    return {};
  }
}

/// Watches one call of a callback for the ways in which it can fail.
class CallbackWatch {
public:
  CallbackWatch();
  CallbackWatch(const CallbackWatch&) = delete;
  CallbackWatch& operator=(const CallbackWatch&) = delete;
  ~CallbackWatch();

  /// Throws the callback's error, if it has one.
  void check(troupe_code returned) const;

private:
  std::uint64_t failures_before_;
  bool outer_accessor_failed_;
};

/// Calls a callback that returns a code, and throws if it fails.
void call_back(const auto& callback) {
  const CallbackWatch watch;
  watch.check(callback());
}

/// Counts a call for as long as it is under way, so that a callback cannot free what the call is using.
class Counted {
public:
  explicit Counted(int& calls) : calls_(++calls) {}
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() { --calls_; }

private:
  int& calls_;
};

/// A callback's `user` pointer, which is released with the last copy of this.
using UserData = std::shared_ptr<void>;
UserData own(void* user, troupe_release_fn release);

}  // namespace troupe::c
