#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

namespace troupe::cli {

/// Standard input, a line at a time. Once one is made, SIGINT, SIGTERM and SIGHUP stop it and not the process.
class Input {
public:
  Input();

  /// The next line; or nothing at the end of input, or after a signal.
  std::optional<std::string> read_line();
  /// Waits that long, or until a signal.
  static void sleep(std::chrono::nanoseconds time);
  /// Whether a signal has come.
  [[nodiscard]] static bool stopped();

private:
  std::string buffer_;
  std::size_t taken_ = 0;
  bool ended_ = false;
};

}  // namespace troupe::cli
