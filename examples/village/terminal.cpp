#include "terminal.hpp"

#include <cctype>
#include <cstdio>
#include <poll.h>
#include <stdexcept>
#include <unistd.h>

#include <sys/ioctl.h>

namespace village {
namespace {

void put(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

}  // namespace

Terminal::Terminal() {
  if (isatty(STDOUT_FILENO) == 0 || tcgetattr(STDIN_FILENO, &before_) != 0)
    throw std::runtime_error("the live view needs a terminal; run it in one, or pass --headless");
  termios raw = before_;
  cfmakeraw(&raw);
  tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  put("\x1b[?1049h\x1b[?25l\x1b[?7l");  // The alternate screen, with no cursor and no wrapping.
}

Terminal::~Terminal() {
  put("\x1b[?7h\x1b[?25h\x1b[?1049l");
  tcsetattr(STDIN_FILENO, TCSANOW, &before_);
}

std::size_t Terminal::height() {
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 ? size.ws_row : 24;
}

void Terminal::show(const std::vector<std::string>& rows) {
  std::string screen;
  for (const std::string& row : rows) screen += (screen.empty() ? "\x1b[H\x1b[2K" : "\r\n\x1b[2K") + row;
  put(screen);
}

std::optional<char> Terminal::read_key(std::chrono::milliseconds patience) {
  constexpr unsigned char control_c = 3;
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  if (poll(&input, 1, static_cast<int>(patience.count())) <= 0) return std::nullopt;
  unsigned char key = 0;
  return read(STDIN_FILENO, &key, 1) != 1 || key == control_c ? 'q' : static_cast<char>(std::tolower(key));
}

}  // namespace village
