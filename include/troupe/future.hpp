#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include <troupe/detail/host_scope.hpp>
#include <troupe/error.hpp>

namespace troupe {

namespace actors {
class Asking;
}

/// An answer: a value, or the `Error` that took its place.
template <class T>
class Result {
public:
  using Stored = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

  Result(Stored&& value) : data_(std::in_place_index<0>, std::move(value)) {}
  Result(const Stored& value) : data_(std::in_place_index<0>, value) {}
  /// `error` must hold an `Error`, and keeps its exact type.
  Result(std::exception_ptr error) : data_(std::in_place_index<1>, std::move(error)) {}

  [[nodiscard]] bool ok() const { return data_.index() == 0; }
  explicit operator bool() const { return ok(); }

  /// Each of these throws the error if there is one.
  Stored& value() & {
    if (!ok()) std::rethrow_exception(std::get<1>(data_));
    return std::get<0>(data_);
  }
  Stored value() && { return std::move(value()); }
  [[nodiscard]] const Stored& value() const& { return const_cast<Result*>(this)->value(); }
  Stored* operator->() { return &value(); }
  const Stored* operator->() const { return &value(); }

  /// These two only if not `ok`.
  [[nodiscard]] const std::exception_ptr& exception() const { return std::get<1>(data_); }
  [[nodiscard]] Error error() const {
    try {
      std::rethrow_exception(std::get<1>(data_));
    } catch (const Error& error) {
      return error;
    }
  }

private:
  std::variant<Stored, std::exception_ptr> data_;
};

/// It may take the result by value. To take it by reference is quicker, and lets the runtime use a turn's memory again.
template <class T>
using Callback = std::function<void(Result<T>&&)>;

namespace detail {

class Waker;
template <class T>
class Awaiter;

/// Where a request's answer meets whoever waits for it.
class Rendezvous {
public:
  [[nodiscard]] bool ready() const { return phase_.load(std::memory_order_acquire) == Phase::Answered; }

  /// This thread is not about to wait for the answer.
  void hand_over() const {
    if (kept_at != not_kept) release_if_kept();
  }

  /// Pumps this thread's frame loops or test scheduler meanwhile. Returns whether the answer has come.
  bool wait(std::optional<std::chrono::nanoseconds> timeout);

  // Before the answer is given, these have its failure reported in the end, unless somebody takes it.
  void note_error(const std::exception_ptr& error) noexcept;
  void note_failure(std::string_view message) noexcept;
  /// These two only once the answer has come.
  void mark_taken() {
    if (failure_) [[unlikely]]
      dismiss_failure();
  }
  [[nodiscard]] ErrorReporter reporter() const;

  static constexpr std::uint16_t not_kept = UINT16_MAX;
  /// Where the thread that asked has kept the request's job, to run when it waits for the answer.
  std::uint16_t kept_at = not_kept;

protected:
  struct Failure;
  struct ReportIfDropped {
    void operator()(Failure* failure) const noexcept;
  };

  enum class Phase : std::uint8_t { Open, Waiting, Listening, Answered };

  void release_if_kept() const noexcept;
  void wake();
  void dismiss_failure();

  std::atomic<Phase> phase_{Phase::Open};
  std::shared_ptr<Waker> waker_;  // Set before the phase becomes `Waiting`.
  std::unique_ptr<Failure, ReportIfDropped> failure_;
};

template <class T>
class Answer : public Rendezvous {
public:
  void settle(Result<T>&& answer) {
    if (!answer.ok()) [[unlikely]]
      note_error(answer.exception());
    if (phase_.load(std::memory_order_acquire) == Phase::Listening) return deliver(answer);
    result.emplace(std::move(answer));
    const Phase before = phase_.exchange(Phase::Answered, std::memory_order_acq_rel);
    if (before == Phase::Waiting) wake();
    if (before == Phase::Listening) deliver(*result);
  }

  void listen(Callback<T> callback) {
    callback_ = std::move(callback);
    if (phase_.exchange(Phase::Listening, std::memory_order_acq_rel) == Phase::Answered) deliver(*result);
    hand_over();
  }

private:
  void deliver(Result<T>& answer) {
    mark_taken();
    call_host([&] { callback_(std::move(answer)); });
  }

  Callback<T> callback_;

public:
  std::optional<Result<T>> result;  // Last, because an answer to a callback never touches it.
};

[[noreturn]] void throw_no_answer();
std::exception_ptr gone_error();
/// The exception being handled, as an `Error`.
std::exception_ptr current_error();

}  // namespace detail

/// The answer to a request that is already on its way. Every request is answered exactly once, whether
/// or not its future is kept. One thread at a time may use a future, and its answer can be taken once.
///
/// If a future is dropped and its answer is an error, that goes to `RuntimeOptions::on_error`. `Gone` does not, since
/// it only says that the request outlived its flow or world. See <troupe/coroutine.hpp> for `co_await`.
template <class T>
class Future {
public:
  Future() = default;
  explicit Future(std::shared_ptr<detail::Answer<T>> answer) : answer_(std::move(answer)) {}
  Future(Future&&) noexcept = default;
  Future& operator=(Future&& other) noexcept {
    const Future dropped(std::exchange(answer_, std::move(other.answer_)));
    return *this;
  }
  ~Future() {
    if (answer_) answer_->hand_over();
  }

  [[nodiscard]] bool ready() const {
    if (answer_) answer_->hand_over();
    return answer_ && answer_->ready();
  }

  /// Blocks for the answer, and throws it if it is an error. From a binding, observer or callback it throws
  /// `WouldDeadlock` at once. On a thread that has a `FrameLoop` it runs what is pinned there meanwhile.
  /// If the actor was idle, this thread may run the request itself, with the bindings and observers that that calls.
  T get() { return static_cast<T>(std::move(take()->result->value())); }

  /// As `get`, with the error as a value.
  [[nodiscard]] Result<T> result() { return std::move(*take()->result); }

  /// Returns whether the answer has come.
  [[nodiscard]] bool wait_for(std::chrono::nanoseconds timeout) { return held().wait(timeout); }

  /// Has the actor that answers call `callback`; or calls it now, if the answer is here. It must not block.
  /// What it throws goes to `RuntimeOptions::on_error`.
  void then(Callback<T> callback) {
    held().listen(std::move(callback));
    answer_ = nullptr;
  }

private:
  /// @cond
  friend detail::Awaiter<T>;
  friend actors::Asking;
  /// @endcond

  detail::Answer<T>& held() {
    if (!answer_) detail::throw_no_answer();
    return *answer_;
  }

  std::shared_ptr<detail::Answer<T>> take() {
    held().wait(std::nullopt);
    answer_->mark_taken();
    return std::move(answer_);
  }

  std::shared_ptr<detail::Answer<T>> answer_;
};

namespace detail {

/// The duty to answer one request. If it is dropped, as a message to a stopped actor is, it answers `Gone`.
template <class T>
class Reply {
public:
  /// Nobody is waiting on a reply made this way.
  Reply() = default;
  explicit Reply(Future<T>& future) : answer_(std::make_shared<Answer<T>>()) { future = Future<T>(answer_); }
  Reply(Reply&&) noexcept = default;
  Reply& operator=(Reply&& other) noexcept {
    std::swap(answer_, other.answer_);
    return *this;
  }
  ~Reply() {
    if (answer_) (*this)(gone_error());
  }

  explicit operator bool() const { return answer_ != nullptr; }
  [[nodiscard]] const Rendezvous* rendezvous() const { return answer_.get(); }

  void operator()(Result<T>&& result) {
    if (answer_) std::exchange(answer_, nullptr)->settle(std::move(result));
  }

  /// For an answer that will hold a failure although it is no error: reports this, unless somebody takes the answer.
  void note_failure(std::string_view message) const {
    if (answer_) return answer_->note_failure(message);
    HostScope::report(HostScope::reporter(), message);
  }

  /// Answers with what `work` returns or throws.
  void with(auto&& work) { (*this)(attempt(work)); }

  static Result<T> attempt(auto&& work) {
    try {
      if constexpr (std::is_void_v<T>) {
        work();
        return std::monostate{};
      } else {
        return Result<T>(work());
      }
    } catch (...) {
      return current_error();
    }
  }

private:
  std::shared_ptr<Answer<T>> answer_;
};

}  // namespace detail
}  // namespace troupe
