#include "input.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "console.hpp"
#include "story/utf8.hpp"

namespace troupe::cli {
namespace {

constexpr const char* line_ends = "\r\n";

}  // namespace

Input::Input() { catch_stop_requests(); }

std::optional<std::string> Input::read_line() {
  std::size_t end = buffer_.find_first_of(line_ends, taken_);
  while (end == buffer_.npos && !ended_ && !stopped()) {
    std::array<char, 4096> block;
    const std::optional<std::size_t> size = read_input(block);
    if (!size) continue;
    ended_ = *size == 0;
    const std::size_t searched = buffer_.erase(0, std::exchange(taken_, 0)).size();
    end = buffer_.append(block.data(), *size).find_first_of(line_ends, searched);
  }
  if (stopped() || taken_ >= buffer_.size()) return std::nullopt;
  end = std::min(end, buffer_.size());
  const std::size_t start = std::exchange(taken_, end + 1);
  return std::string(story::without_byte_order_mark(std::string_view(buffer_).substr(start, end - start)));
}

void Input::sleep(std::chrono::nanoseconds time) { sleep_unless_stopped(time); }

bool Input::stopped() { return stop_requested(); }

}  // namespace troupe::cli
