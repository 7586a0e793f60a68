#pragma once

#include <chrono>
#include <functional>
#include <thread>
#include <vector>

namespace stress {

inline void on_threads(int count, const std::function<void(int)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int index = 0; index < count; ++index) threads.emplace_back(work, index);
}

/// The deadline only turns a hang into a failure.
inline bool eventually(const std::function<bool()>& done) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 120s;
  while (!done() && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(100us);
  return done();
}

}  // namespace stress
