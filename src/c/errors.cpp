#include "c/errors.hpp"

#include <new>
#include <typeinfo>

#include <fmt/core.h>

namespace troupe::c {
namespace {

static_assert(code_of(ErrorCode::WouldDeadlock) == TROUPE_WOULD_DEADLOCK, "the codes of C and C++ differ");

struct ThreadError {
  troupe_code code = TROUPE_OK;
  std::string* message = nullptr;
  bool out_of_memory = false;    // There is no message then.
  bool accessor_failed = false;  // In the innermost callback.
  int callbacks = 0;             // Under way, one inside another.
  std::uint64_t failures = 0;
};

// It has no destructor, since that of a static object may still make a call after the thread's own have run.
thread_local constinit ThreadError thread_error;

void forget_message() { delete std::exchange(thread_error.message, nullptr); }

void set_error(troupe_code code, std::string message) {
  thread_local const struct Cleaner {
    ~Cleaner() { forget_message(); }
  } cleaner;
  forget_message();
  thread_error.message = new std::string(std::move(message));
  thread_error.code = code;
}

bool is_core_code(troupe_code code) { return code >= TROUPE_IO && code <= TROUPE_WOULD_DEADLOCK; }

void describe_failure(const char* function) {
  try {
    throw;
  } catch (const Error& error) {
    set_error(code_of(error.code()), error.what());
  } catch (const Refusal& refusal) {
    const bool follows_its_cause =
        thread_error.callbacks != 0 && thread_error.accessor_failed && typeid(refusal) == typeid(NullRefusal);
    if (follows_its_cause) return;
    set_error(refusal.code, fmt::format("{}: {}", function, refusal.what()));
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    set_error(TROUPE_INVALID_ARGUMENT, fmt::format("{}: {}", function, error.what()));
  } catch (...) {
    set_error(TROUPE_INVALID_ARGUMENT,
              fmt::format("{}: a callback threw; have it return troupe_fail() instead", function));
  }
}

}  // namespace

void refuse(const std::string& message, troupe_code code) { throw Refusal(code, message); }

void refuse_without_actors() {
  refuse(
      "this library was built without the actors, so it has no threaded worlds; start a direct world, with a NULL "
      "runtime, or build the library with TROUPE_BUILD_ACTORS=ON",
      TROUPE_UNSUPPORTED);
}

troupe_code note_failure(const char* function) noexcept {
  ++thread_error.failures;
  try {
    describe_failure(function);
    thread_error.out_of_memory = false;
  } catch (const std::bad_alloc&) {
    thread_error.code = TROUPE_LIMIT;
    thread_error.out_of_memory = true;
  }
  return thread_error.code;
}

void note_accessor_failure(const char* function) noexcept {
  note_failure(function);
  thread_error.accessor_failed = true;
}

CallbackWatch::CallbackWatch()
    : failures_before_(thread_error.failures),
      outer_accessor_failed_(std::exchange(thread_error.accessor_failed, false)) {
  ++thread_error.callbacks;
}

CallbackWatch::~CallbackWatch() {
  --thread_error.callbacks;
  thread_error.accessor_failed = outer_accessor_failed_;
}

void CallbackWatch::check(troupe_code returned) const {
  if (returned == TROUPE_OK && !thread_error.accessor_failed) return;
  if (thread_error.failures == failures_before_ || thread_error.code == TROUPE_OK) {
    throw Error(ErrorCode::InvalidArgument,
                fmt::format("it returned {} with no message; return TROUPE_OK, or troupe_fail(message)", returned));
  }
  if (thread_error.out_of_memory) throw std::bad_alloc();
  const troupe_code code = is_core_code(thread_error.code) ? thread_error.code : TROUPE_INVALID_ARGUMENT;
  throw Error(static_cast<ErrorCode>(code - TROUPE_IO), troupe_error_message());
}

UserData own(void* user, troupe_release_fn release) {
  return {user, [release](void* owned) {
            if (release != nullptr) release(owned);
          }};
}

}  // namespace troupe::c

using namespace troupe;
using namespace troupe::c;

const char* troupe_version() { return TROUPE_C_VERSION; }

const char* troupe_code_name(troupe_code code) {
  if (is_core_code(code)) return to_string(static_cast<ErrorCode>(code - TROUPE_IO)).data();  // NOLINT: a literal's.
  switch (code) {
  case TROUPE_OK: return "ok";
  case TROUPE_UNSUPPORTED: return "unsupported";
  case TROUPE_PENDING: return "pending";
  default: return "unknown";
  }
}

troupe_code troupe_error_code() { return thread_error.code; }

const char* troupe_error_message() {
  if (thread_error.out_of_memory) return "out of memory";
  return thread_error.message != nullptr ? thread_error.message->c_str() : "";
}

void troupe_error_clear() {
  thread_error.code = TROUPE_OK;
  forget_message();
  thread_error.out_of_memory = false;
  thread_error.accessor_failed = false;
}

troupe_code troupe_fail(const char* message) {
  return attempt(__func__, [&] {
    throw Error(ErrorCode::InvalidArgument, message != nullptr ? message : "it gave troupe_fail no message");
  });
}
