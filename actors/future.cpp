#include <algorithm>
#include <new>
#include <string>

#include <fmt/core.h>

#include <troupe/future.hpp>

#include "actors/kept_request.hpp"
#include "actors/pump.hpp"
#include "actors/run_queue.hpp"
#include "core/host_calls.hpp"
#include "core/insist.hpp"

namespace troupe::detail {

bool Rendezvous::wait(std::optional<std::chrono::nanoseconds> timeout) {
  if (HostScope::active()) {
    throw Error(ErrorCode::WouldDeadlock, "a binding, observer or callback must not block on a future; use then()");
  }
  // A request that the thread ran itself could not be given up on.
  timeout ? actors::release_kept_jobs() : actors::run_kept_job(*this);
  if (ready()) return true;
  using Clock = std::chrono::steady_clock;
  const std::shared_ptr<Waker>& waker = Waker::of_this_thread();
  std::optional<Clock::time_point> deadline;
  if (timeout) deadline = Clock::now() + std::min<std::chrono::nanoseconds>(*timeout, std::chrono::years(1));
  while (!ready()) {
    if (deadline && Clock::now() >= *deadline) return false;
    if (waker->run_work()) continue;
    if (std::ranges::any_of(waker->work, &ThreadWork::self_contained)) {
      if (timeout) return false;
      throw Error(ErrorCode::WouldDeadlock, "no actor has anything left to do, so this answer will never come");
    }
    if (actors::spin_until([&] { return ready() || waker->run_work(); })) continue;
    waker_ = waker;
    Phase phase = Phase::Open;
    if (!phase_.compare_exchange_strong(phase, Phase::Waiting)) break;
    waker->sleep(deadline);
    phase = Phase::Waiting;
    phase_.compare_exchange_strong(phase, Phase::Open);
  }
  return true;
}

struct Rendezvous::Failure {
  std::string message;  ///< Empty once the answer has been taken.
  ErrorReporter reporter;
};

void Rendezvous::ReportIfDropped::operator()(Failure* failure) const noexcept {
  const std::unique_ptr<Failure> owned(failure);
  if (!owned->message.empty()) call_host([&] { HostScope::report(owned->reporter, owned->message); });
}

void Rendezvous::note_error(const std::exception_ptr& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const Error& cause) {
    if (cause.code() == ErrorCode::Gone) return;
    const auto describe = [&] {
      return fmt::format("a request whose future was dropped failed as {}: {}", to_string(cause.code()), cause.what());
    };
    contain_errors([&] { note_failure(insist(describe)); });
  } catch (...) {
    HostScope::report_exception();
  }
}

void Rendezvous::note_failure(std::string_view message) noexcept {
  try {
    insist([&] { failure_.reset(new Failure{std::string(message), HostScope::reporter()}); });
  } catch (const std::bad_alloc&) {  // To report one that is taken after all is better than to lose it.
    HostScope::report(HostScope::reporter(), message);
  }
}

void Rendezvous::dismiss_failure() { failure_->message.clear(); }

ErrorReporter Rendezvous::reporter() const { return failure_ ? failure_->reporter : nullptr; }

void Rendezvous::wake() { waker_->signal(); }

void throw_no_answer() { throw Error(ErrorCode::WrongState, "this future's answer has already been taken"); }

std::exception_ptr gone_error() {
  return insist([] {
    return std::make_exception_ptr(Error(ErrorCode::Gone, "the flow has been despawned, or its world has stopped"));
  });
}

std::exception_ptr current_error() {
  try {
    throw;
  } catch (const Error&) {
    return std::current_exception();
  } catch (const std::bad_alloc&) {
    return insist([] { return std::make_exception_ptr(Error(ErrorCode::Limit, "out of memory")); });
  } catch (...) {
    return insist([] {
      return std::make_exception_ptr(
          Error(ErrorCode::InvalidArgument, "the host's function threw: " + current_exception_message()));
    });
  }
}

}  // namespace troupe::detail
