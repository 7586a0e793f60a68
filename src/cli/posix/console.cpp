#include "../console.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <sys/ioctl.h>

namespace troupe::cli {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP};

volatile std::sig_atomic_t stop_signalled = 0;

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
  const bool readable = !stop_requested() && ppoll(&watched, 1, time ? &limit : nullptr, &usual) > 0;
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  return readable;
}

}  // namespace

void prepare_streams() {
  // These come of a reader that goes away, as `head` does, and of a limit on a file's size.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

std::size_t terminal_columns(std::FILE* terminal) {
  winsize size{};
  return ioctl(fileno(terminal), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

bool write_text(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

void catch_stop_requests() {
  // Without SA_RESTART, so that a signal also ends a write that nobody reads.
  struct sigaction action{};
  action.sa_handler = [](int) { stop_signalled = 1; };
  for (const int signal : stop_signals) {
    struct sigaction inherited{};
    sigaction(signal, &action, &inherited);
    const bool under_nohup = signal == SIGHUP && inherited.sa_handler == SIG_IGN;
    if (under_nohup) sigaction(signal, &inherited, nullptr);
  }
}

bool stop_requested() { return stop_signalled != 0; }

std::optional<std::size_t> read_input(std::span<char> block) {
  if (!await_input(STDIN_FILENO, std::nullopt)) return std::nullopt;
  const ssize_t size = ::read(STDIN_FILENO, block.data(), block.size());
  if (size < 0 && (errno == EINTR || errno == EAGAIN)) return std::nullopt;
  return static_cast<std::size_t>(std::max<ssize_t>(size, 0));
}

void sleep_unless_stopped(std::chrono::nanoseconds time) { await_input(-1, time); }

}  // namespace troupe::cli
