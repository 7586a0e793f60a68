#pragma once

/// @file
/// `co_await` for futures. It works in any coroutine, and a function that returns a `Future` can be one.
/// That starts at once, and runs to its end whether or not the future is kept. What it throws is the future's error.

#include <atomic>
#include <coroutine>
#include <memory>
#include <optional>
#include <utility>

#include <troupe/frame_loop.hpp>
#include <troupe/future.hpp>

namespace troupe {
namespace detail {

/// The pump of the newest `FrameLoop` that this thread has made, or null.
std::shared_ptr<Pump> pump_of_this_thread();

/// A coroutine that waits for an answer. It is resumed at most once: by the answer, or by the end of its loop.
class Suspension : public std::enable_shared_from_this<Suspension> {
public:
  /// With no pump, it resumes on the thread that answers.
  explicit Suspension(const std::shared_ptr<Pump>& pump) : pump_(pump), pinned_(pump != nullptr) {}

  /// Whether the coroutine may go on from this thread.
  [[nodiscard]] bool may_stay() const;
  /// Throws `Gone` if the loop has been destroyed.
  void begin(std::coroutine_handle<> coroutine);
  void answer();
  /// `answered` is false if the loop is being destroyed.
  void resume(bool answered);
  /// The coroutine has been destroyed.
  void cancel() { coroutine_ = nullptr; }
  /// Throws `Gone` if it was resumed with no answer.
  void require_answer() const;

private:
  std::weak_ptr<Pump> pump_;
  std::atomic<void*> coroutine_{nullptr};
  bool pinned_;
  bool abandoned_ = false;
};

/// What the promises of all coroutines that return a `Future` have.
struct PromiseBase {
  ErrorReporter reporter;  ///< That of the runtime whose error it last met.
};

template <class T>
class Awaiter {
public:
  Awaiter(Future<T> future, const std::shared_ptr<Pump>& pump)
      : answer_(std::move(future.answer_)), wait_(std::make_shared<Wait>(pump)) {
    if (!answer_) throw_no_answer();
  }
  Awaiter(Awaiter&&) noexcept = default;
  Awaiter& operator=(Awaiter&&) = delete;
  ~Awaiter() {
    if (wait_) wait_->cancel();
  }

  [[nodiscard]] bool await_ready() const { return false; }

  template <class Promise>
  bool await_suspend(std::coroutine_handle<Promise> coroutine) {
    if constexpr (std::is_base_of_v<PromiseBase, Promise>) promise_ = &coroutine.promise();
    if (answer_->ready() && wait_->may_stay()) {
      wait_->result = std::move(answer_->result);
      return false;
    }
    Callback<T> callback = [wait = wait_](Result<T> result) {
      wait->result.emplace(std::move(result));
      wait->answer();
    };
    // The coroutine may resume, and so destroy this object, before `listen` returns.
    const std::shared_ptr<Answer<T>> answer = answer_;
    wait_->begin(coroutine);
    answer->listen(std::move(callback));
    return true;
  }

  T await_resume() {
    wait_->require_answer();
    answer_->mark_taken();
    if (promise_ != nullptr && !wait_->result->ok()) promise_->reporter = answer_->reporter();
    return static_cast<T>(std::move(*wait_->result).value());
  }

private:
  struct Wait : Suspension {
    using Suspension::Suspension;
    std::optional<Result<T>> result;
  };

  std::shared_ptr<Answer<T>> answer_;
  std::shared_ptr<Wait> wait_;
  PromiseBase* promise_ = nullptr;
};

template <class T>
struct PromiseOf : PromiseBase {
  Future<T> get_return_object() {
    Future<T> future;
    reply = Reply<T>(future);
    return future;
  }
  std::suspend_never initial_suspend() noexcept { return {}; }
  std::suspend_never final_suspend() noexcept { return {}; }
  void unhandled_exception() {
    const HostScope scope(&reporter);
    reply(current_error());
  }

  Reply<T> reply;
};

template <class T>
struct Promise : PromiseOf<T> {
  void return_value(T value) { this->reply(std::move(value)); }
};

template <>
struct Promise<void> : PromiseOf<void> {
  void return_void() { reply(std::monostate{}); }
};

}  // namespace detail

/// Gives the answer, or throws its error. On a thread that has a `FrameLoop`, the coroutine resumes on that loop, as
/// with `resume_on`. On any other it resumes as a callback does, on the actor that answers, and so must not block.
template <class T>
detail::Awaiter<T> operator co_await(Future<T>&& future) {
  return {std::move(future), detail::pump_of_this_thread()};
}

template <class T>
detail::Awaiter<T> operator co_await(Future<T>& future) {
  return operator co_await(std::move(future));
}

/// To `co_await` from any thread. The coroutine resumes as pinned work of `loop`, unless it is on that thread and the
/// answer is there already. If the loop is destroyed first, its destructor resumes the coroutine with `Gone`.
template <class T>
[[nodiscard]] detail::Awaiter<T> resume_on(const FrameLoop& loop, Future<T> future) {
  return {std::move(future), pinned_to(loop).pump};
}

}  // namespace troupe

/// @cond
template <class T, class... Parameters>
struct std::coroutine_traits<troupe::Future<T>, Parameters...> {
  using promise_type = troupe::detail::Promise<T>;
};
/// @endcond
