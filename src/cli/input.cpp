#include "input.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>
#include <utility>

namespace troupe::cli {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP};
constexpr const char* line_ends = "\r\n";

volatile std::sig_atomic_t stop_requested = 0;

/// Waits for a descriptor to be readable, for a time, or for a signal. Returns whether it is readable.
bool await_input(int descriptor, std::optional<std::chrono::nanoseconds> time) {
  sigset_t held;
  sigset_t usual;
  sigemptyset(&held);
  for (const int signal : stop_signals) sigaddset(&held, signal);
  // The signals are held back from the test until the wait, so that none can slip in between.
  pthread_sigmask(SIG_BLOCK, &held, &usual);
  const auto span = std::max(time.value_or(std::chrono::nanoseconds()), {});
  const timespec limit{span / std::chrono::seconds(1), (span % std::chrono::seconds(1)).count()};
  pollfd watched{descriptor, POLLIN, 0};
  const bool readable = stop_requested == 0 && ppoll(&watched, 1, time ? &limit : nullptr, &usual) > 0;
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  return readable;
}

}  // namespace

Input::Input() {
  // Without SA_RESTART, so that a signal also ends a write that nobody reads.
  struct sigaction action{};
  action.sa_handler = [](int) { stop_requested = 1; };
  for (const int signal : stop_signals) {
    struct sigaction inherited{};
    sigaction(signal, &action, &inherited);
    const bool under_nohup = signal == SIGHUP && inherited.sa_handler == SIG_IGN;
    if (under_nohup) sigaction(signal, &inherited, nullptr);
  }
}

std::optional<std::string> Input::read_line() {
  std::size_t end = buffer_.find_first_of(line_ends, taken_);
  while (end == buffer_.npos && !ended_ && !stopped()) {
    if (!await_input(STDIN_FILENO, std::nullopt)) continue;
    std::array<char, 4096> block;
    const ssize_t size = ::read(STDIN_FILENO, block.data(), block.size());
    ended_ = size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN);
    const std::size_t searched = buffer_.erase(0, std::exchange(taken_, 0)).size();
    end = buffer_.append(block.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)))
              .find_first_of(line_ends, searched);
  }
  if (stopped() || taken_ >= buffer_.size()) return std::nullopt;
  end = std::min(end, buffer_.size());
  const std::size_t start = std::exchange(taken_, end + 1);
  return buffer_.substr(start, end - start);
}

void Input::sleep(std::chrono::nanoseconds time) { await_input(-1, time); }

bool Input::stopped() { return stop_requested != 0; }

}  // namespace troupe::cli
