#pragma once

// The server's logic runs on one thread, as coroutines. Only `Loop::post` may be called from another.

#include <chrono>
#include <coroutine>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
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

/// The server's thread.
class Loop {
public:
  /// Jobs run in the order posted.
  virtual void post(std::function<void()> job) = 0;
  virtual void after(std::chrono::milliseconds delay, std::function<void()> job) = 0;
  /// Starts a task that nobody awaits. The loop runs until all of those have ended, and logs what they throw.
  virtual void spawn(Task<> task) = 0;

  /// Awaits the runtime's answer. It resumes behind every job that was posted before the answer came.
  template <class T>
  class Answer : public std::suspend_always {
  public:
    Answer(Loop& loop, Future<T> future) : loop_(loop), future_(std::move(future)) {}

    void await_suspend(std::coroutine_handle<> waiter) {
      future_.then([this, waiter](Result<T> result) {
        result_.emplace(std::move(result));
        loop_.post(waiter);
      });
    }
    T await_resume() { return static_cast<T>(std::move(*result_).value()); }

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
  Answer<T> answer(Future<T> future) {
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
  [[nodiscard]] std::size_t waiting() const { return waiters_.size(); }

private:
  Loop& loop_;
  std::vector<std::coroutine_handle<>> waiters_;
  bool held_ = false;
};

/// Counts one for as long as it lives.
class Tally {
public:
  explicit Tally(std::size_t& count) : count_(&++count) {}
  Tally(Tally&& other) noexcept : count_(std::exchange(other.count_, nullptr)) {}
  ~Tally() {
    if (count_ != nullptr) --*count_;
  }

private:
  std::size_t* count_;
};

}  // namespace troupe::server
