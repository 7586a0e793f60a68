#pragma once

// The server's logic runs on one thread, as coroutines. Only `Loop::post` may be called from another.

#include <chrono>
#include <coroutine>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <troupe/future.hpp>

namespace troupe::server {

template <class T>
struct TaskResult {
  void return_value(T result) { value.emplace(std::move(result)); }
  T take() { return std::move(*value); }

  std::optional<T> value;
};

template <>
struct TaskResult<void> {
  void return_void() {}
  void take() {}
};

/// A coroutine that starts when it is awaited.
template <class T = void>
class [[nodiscard]] Task {
public:
  struct promise_type : TaskResult<T> {  // NOLINT(readability-identifier-naming)
    struct ResumeCaller : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().caller;
      }
    };

    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    ResumeCaller final_suspend() noexcept { return {}; }
    void unhandled_exception() { error = std::current_exception(); }

    std::coroutine_handle<> caller;
    std::exception_ptr error;
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  ~Task() {
    if (handle_) handle_.destroy();
  }

  [[nodiscard]] bool await_ready() const { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) {
    handle_.promise().caller = caller;
    return handle_;
  }
  T await_resume() {
    if (handle_.promise().error) std::rethrow_exception(handle_.promise().error);
    return handle_.promise().take();
  }

private:
  explicit Task(std::coroutine_handle<promise_type> handle) : handle_(handle) {}

  std::coroutine_handle<promise_type> handle_;
};

/// A coroutine that starts at once, and that nobody awaits.
struct Detached {
  struct promise_type {  // NOLINT(readability-identifier-naming)
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

/// The server's thread.
class Loop {
public:
  /// Jobs run in the order posted.
  virtual void post(std::function<void()> job) = 0;
  virtual void after(std::chrono::milliseconds delay, std::function<void()> job) = 0;
  /// Starts a task that nobody awaits. The loop runs until all of those have ended, and logs what they throw.
  virtual void spawn(Task<> task) = 0;

  /// Awaits the runtime's answer. It resumes behind every job that was posted before the answer came.
  template <class Wanted, class T>
  class Answer : public std::suspend_always {
  public:
    Answer(Loop& loop, Future<T> future) : loop_(loop), future_(std::move(future)) {}

    void await_suspend(std::coroutine_handle<> waiter) {
      future_.then([this, waiter](Result<T> result) {
        if (!std::is_void_v<Wanted> || !result) result_.emplace(std::move(result));
        loop_.post(waiter);
      });
    }
    Wanted await_resume() {
      if constexpr (!std::is_void_v<Wanted>)
        return std::move(*result_).value();
      else if (result_)
        result_->value();
    }

  private:
    Loop& loop_;
    Future<T> future_;
    std::optional<Result<T>> result_;
  };

  class Pause : public std::suspend_always {
  public:
    Pause(Loop& loop, std::chrono::milliseconds delay) : loop_(loop), delay_(delay) {}
    void await_suspend(std::coroutine_handle<> waiter) { loop_.after(delay_, waiter); }

  private:
    Loop& loop_;
    std::chrono::milliseconds delay_;
  };

  template <class T>
  Answer<T, T> answer(Future<T> future) {
    return {*this, std::move(future)};
  }
  /// As `answer`, but the value is freed by the thread that made it, which is cheaper.
  template <class T>
  Answer<void, T> completion(Future<T> future) {
    return {*this, std::move(future)};
  }
  /// With no delay, it only lets other work run.
  Pause pause(std::chrono::milliseconds delay = {}) { return {*this, delay}; }

protected:
  ~Loop() = default;
};

/// Awaiting `wait` suspends until the next `notify`.
class Signal {
public:
  explicit Signal(Loop& loop) : loop_(loop) {}
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;

  class Wait : public std::suspend_always {
  public:
    explicit Wait(Signal& signal) : signal_(signal) {}
    void await_suspend(std::coroutine_handle<> waiter) { signal_.waiters_.push_back(waiter); }

  private:
    Signal& signal_;
  };

  Wait wait() { return Wait(*this); }
  void notify() {
    for (const std::coroutine_handle<> waiter : std::exchange(waiters_, {})) loop_.post(waiter);
  }

private:
  Loop& loop_;
  std::vector<std::coroutine_handle<>> waiters_;
};

/// Runs tasks side by side. Once all have ended, it throws the first error that any did.
inline Task<> run_together(Loop& loop, std::vector<Task<>> tasks) {
  struct Progress {
    Task<> run(Task<> task) {
      try {
        co_await task;
      } catch (...) {
        if (!error) error = std::current_exception();
      }
      if (--running == 0) ended.notify();
    }

    std::size_t running;
    Signal ended;
    std::exception_ptr error;
  };
  Progress progress{tasks.size(), Signal(loop)};
  for (Task<>& task : tasks) loop.spawn(progress.run(std::move(task)));
  if (progress.running > 0) co_await progress.ended.wait();
  if (progress.error) std::rethrow_exception(progress.error);
}

/// Lets coroutines take turns, in the order that they asked.
class Mutex {
  struct Unlock {
    void operator()(Mutex* mutex) const {
      mutex->held_ = !mutex->waiters_.empty();
      if (!mutex->held_) return;
      mutex->loop_.post(mutex->waiters_.front());
      mutex->waiters_.erase(mutex->waiters_.begin());
    }
  };

public:
  using Lock = std::unique_ptr<Mutex, Unlock>;

  class Wait {
  public:
    explicit Wait(Mutex& mutex) : mutex_(mutex) {}
    bool await_ready() { return !std::exchange(mutex_.held_, true); }
    void await_suspend(std::coroutine_handle<> waiter) { mutex_.waiters_.push_back(waiter); }
    Lock await_resume() { return Lock(&mutex_); }

  private:
    Mutex& mutex_;
  };

  explicit Mutex(Loop& loop) : loop_(loop) {}

  Wait lock() { return Wait(*this); }
  [[nodiscard]] bool held() const { return held_; }
  [[nodiscard]] std::size_t waiting() const { return waiters_.size(); }

private:
  Loop& loop_;
  std::vector<std::coroutine_handle<>> waiters_;
  bool held_ = false;
};

}  // namespace troupe::server
