#include "c/runtime.hpp"

#include <string>
#include <utility>

#include "c/arguments.hpp"
#include "c/events.hpp"

using namespace troupe;
using namespace troupe::c;

void troupe::c::refuse_in_callback(const char* cure) {
  if (detail::HostScope::active())
    refuse(std::string("a callback must not wait for the workers; ") + cure, TROUPE_WOULD_DEADLOCK);
}

troupe_code troupe_runtime_new(const troupe_runtime_options* options, troupe_runtime** runtime) {
  return attempt(__func__, [&] {
    if (runtime != nullptr) *runtime = nullptr;
    const troupe_runtime_options given = struct_in(options, "options");
    const UserData user = own(given.user, given.release);
    RuntimeOptions wanted{.threads = given.threads,
                          .clock = given.manual_clock != 0 ? ClockMode::Manual : ClockMode::Steady};
    if (given.on_error != nullptr) {
      wanted.on_error = [on_error = given.on_error, user](std::string_view message) {
        on_error(user.get(), std::string(message).c_str());
      };
    }
    troupe_runtime*& made = need(runtime, "runtime");
    with_actors([&] { made = new troupe_runtime{Runtime(wanted)}; });
  });
}

troupe_code troupe_runtime_free(troupe_runtime* runtime) {
  if (runtime == nullptr) return TROUPE_OK;
  return attempt_with_actors(__func__, [&] {
    refuse_in_callback("free the runtime after it has returned");
    delete runtime;
  });
}

int64_t troupe_runtime_now(const troupe_runtime* runtime) {
  return inspect(__func__, [&] { return with_actors([&] { return need(runtime, "runtime").runtime.now().count(); }); });
}

troupe_code troupe_runtime_advance_clock(troupe_runtime* runtime, int64_t by) {
  return attempt_with_actors(__func__, [&] { need(runtime, "runtime").runtime.advance_clock(Time(by)); });
}

troupe_code troupe_loop_new(troupe_loop** loop) {
  return attempt(__func__, [&] {
    troupe_loop*& made = cleared(loop, "loop");
    with_actors([&] { made = new troupe_loop; });
  });
}

troupe_code troupe_loop_free(troupe_loop* loop) {
  if (loop == nullptr) return TROUPE_OK;
  return attempt_with_actors(__func__, [&] {
    refuse_in_callback("free the loop after it has returned");
    if (loop->drains != 0) refuse("the loop is being drained; free it after that has returned", TROUPE_WOULD_DEADLOCK);
    delete loop;
  });
}

troupe_code troupe_loop_drain(troupe_loop* loop, int64_t budget, troupe_event_fn on_event, void* user) {
  return attempt_with_actors(__func__, [&] {
    troupe_loop& frame = need(loop, "loop");
    need(on_event, "on_event");
    const auto handle = [&](const Event& event) {
      const Counted drain(frame.drains);
      tell(on_event, user, event);
    };
    frame.loop.drain(handle, duration_in(budget, "budget"));
  });
}

troupe_code troupe_loop_pump(troupe_loop* loop, int64_t budget) {
  return attempt_with_actors(__func__, [&] { need(loop, "loop").loop.pump(duration_in(budget, "budget")); });
}

size_t troupe_loop_queued_events(const troupe_loop* loop) {
  return inspect(__func__, [&] { return with_actors([&] { return need(loop, "loop").loop.queued_events(); }); });
}
