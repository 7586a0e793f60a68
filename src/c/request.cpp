#include "c/request.hpp"

using namespace troupe;
using namespace troupe::c;

void troupe::c::check_idle(const troupe_future* when) {
  if (when->pending)
    refuse("the future still has a request; wait for that one first, or use another future", TROUPE_WRONG_STATE);
}

void troupe::c::check_may_wait(const troupe_future* when) {
  if (when == nullptr) refuse_in_callback("give TROUPE_NO_WAIT or a future");
  if (is_future(when)) check_idle(when);
}

troupe_future* troupe_future_new() { return make_empty<troupe_future>(__func__); }

void troupe_future_free(troupe_future* future) {
  if (is_future(future)) delete future;
}

troupe_code troupe_future_wait(troupe_future* future, int64_t timeout) {
  bool answered = false;
  const troupe_code code = attempt(__func__, [&] {
    if (!is_future(future)) refuse("'future' is NULL or TROUPE_NO_WAIT; give one from troupe_future_new");
    if (!future->pending) refuse("the future has no request; give it to one first", TROUPE_WRONG_STATE);
    answered = future->pending->wait(duration_in(timeout, "timeout"));
    if (answered) std::exchange(future->pending, nullptr)->finish();
  });
  return code == TROUPE_OK && !answered ? TROUPE_PENDING : code;
}
