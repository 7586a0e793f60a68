#include "log.hpp"

#include <array>
#include <cerrno>
#include <condition_variable>
#include <ctime>
#include <memory>
#include <mutex>
#include <poll.h>
#include <thread>
#include <unistd.h>
#include <utility>

#include <boost/json/serialize.hpp>
#include <fmt/chrono.h>

#include "wall_time.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t most_queued_log_bytes = std::size_t{1} << 20;
constexpr std::chrono::seconds log_flush_time{1};

std::string log_line(Level level, std::string_view event, const boost::json::object& details) {
  constexpr std::array levels{"info", "warning", "error"};
  const WallTime now = wall_now();
  boost::json::object line{{"time", fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(std::time_t{now / 1000}), now % 1000)},
                           {"level", levels[static_cast<std::size_t>(level)]},
                           {"event", event}};
  line.insert(details.begin(), details.end());
  return boost::json::serialize(line) + '\n';
}

/// It does without stdio, whose lock a blocked write would hold against the process's exit.
void write_to_standard_error(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(STDERR_FILENO, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd writable{.fd = STDERR_FILENO, .events = POLLOUT};
      ::poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return;
    }
  }
}

class LogQueue {
public:
  /// Its thread may be blocked when the process ends, so that is never joined, and shares the queue.
  static LogQueue& instance() {
    static const std::shared_ptr<LogQueue> queue = [] {
      auto made = std::make_shared<LogQueue>();
      std::thread([made] { made->write_for_ever(); }).detach();
      return made;
    }();
    return *queue;
  }

  void push(const std::string& line) {
    const std::scoped_lock lock(mutex_);
    if (queued_.size() < most_queued_log_bytes) {
      queued_ += line;
    } else {
      ++dropped_;
    }
    changed_.notify_all();
  }

  void flush() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, log_flush_time, [&] { return queued_.empty() && !writing_; });
  }

private:
  [[noreturn]] void write_for_ever() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return !queued_.empty(); });
      std::string text = std::exchange(queued_, {});
      if (dropped_ > 0) text += log_line(Level::Warning, "log_dropped", {{"lines", std::exchange(dropped_, 0)}});
      writing_ = true;
      lock.unlock();
      write_to_standard_error(text);
      lock.lock();
      writing_ = false;
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string queued_;
  std::uint64_t dropped_ = 0;
  bool writing_ = false;
};

}  // namespace

void log(Level level, std::string_view event, const boost::json::object& details) {
  LogQueue::instance().push(log_line(level, event, details));
}

void flush_log() { LogQueue::instance().flush(); }

}  // namespace troupe::server
