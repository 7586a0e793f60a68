#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <termios.h>
#include <vector>

namespace village {

/// Takes over the terminal for as long as it lives.
class Terminal {
public:
  /// Throws if standard input or output is not a terminal.
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  [[nodiscard]] static std::size_t height();
  /// Rows that are too long are cut off.
  static void show(const std::vector<std::string>& rows);
  /// In lower case. Ctrl-C and a closed terminal read as `q`.
  static std::optional<char> read_key(std::chrono::milliseconds patience);

private:
  termios before_{};
};

}  // namespace village
