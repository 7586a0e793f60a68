#include "loop.hpp"

#include <exception>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/steady_timer.hpp>

#include "log.hpp"

namespace troupe::server {

void Loop::spawn(Task<> task) {
  asio::co_spawn(context_, std::move(task), [](const std::exception_ptr& thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const std::exception& error) {
      log(Level::Error, "task_failed", {{"message", error.what()}});
    }
  });
}

void Loop::run() {
  context_.restart();
  context_.run();
}

Task<> Loop::pause(std::chrono::milliseconds delay) {
  asio::steady_timer timer(context_, delay);
  co_await timer.async_wait(use_task);
}

}  // namespace troupe::server
