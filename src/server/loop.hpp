#pragma once

// The server's logic runs on one thread, as coroutines. Only `Loop::post` may be called from another.

#include <chrono>
#include <future>
#include <optional>
#include <type_traits>
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <troupe/future.hpp>

namespace troupe::server {

namespace asio = boost::asio;

using Executor = asio::io_context::executor_type;

/// A coroutine that starts when it is awaited.
template <class T = void>
using Task = asio::awaitable<T, Executor>;

/// Makes an Asio operation a `Task`.
inline constexpr asio::use_awaitable_t<Executor> use_task;

/// A suspended task. Posting it resumes it.
using Waiter = asio::async_result<asio::use_awaitable_t<Executor>, void()>::handler_type;

/// Suspends the task that awaits it, and gives its `Waiter` to `keep`.
template <class Keep>
Task<> suspend(Keep keep) {
  return asio::async_initiate<decltype(use_task), void()>(std::move(keep), use_task);
}

/// The server's thread. It must outlive every thread that posts to it.
class Loop {
public:
  /// Jobs run in the order posted.
  template <class Job>
  void post(Job job) {
    asio::post(context_, std::move(job));
  }

  /// Starts a task that nobody awaits, and logs what it throws. While the loop runs, the task starts at once.
  void spawn(Task<> task);
  /// Runs until every task has ended.
  void run();

  /// With no delay, it only lets other work run.
  Task<> pause(std::chrono::milliseconds delay = {});

  /// Awaits the runtime's answer. It resumes behind every job that was posted before the answer came.
  template <class T>
  Task<T> answer(Future<T> future) {
    return await_future<T>(std::move(future));
  }
  /// As `answer`, but the value is freed by the thread that made it, which is cheaper.
  template <class T>
  Task<> completion(Future<T> future) {
    return await_future<void>(std::move(future));
  }

  Executor executor() { return context_.get_executor(); }

private:
  template <class Wanted, class T>
  static Task<Wanted> await_future(Future<T> future) {
    std::optional<Result<T>> result;
    std::optional<Waiter> waiter;  // A callback must be copyable, so it cannot hold this.
    co_await suspend([&](Waiter suspended) {
      waiter.emplace(std::move(suspended));
      future.then([&](Result<T> given) {
        if (!std::is_void_v<Wanted> || !given) result.emplace(std::move(given));
        asio::post(Waiter(std::move(*waiter)));
      });
    });
    if constexpr (!std::is_void_v<Wanted>) {
      co_return std::move(*result).value();
    } else if (result) {
      result->value();
    }
  }

  asio::io_context context_{1};
};

/// Has another thread's executor call `work`, and gives what that returns or throws.
template <class OtherExecutor, class Work>
Task<std::invoke_result_t<Work>> run_on(OtherExecutor executor, Work work) {
  std::packaged_task<std::invoke_result_t<Work>()> job(std::move(work));
  auto result = job.get_future();
  co_await suspend([&](Waiter waiter) {
    asio::post(executor, [&job, waiter = std::move(waiter)]() mutable {
      job();
      asio::post(std::move(waiter));
    });
  });
  co_return result.get();
}

}  // namespace troupe::server
