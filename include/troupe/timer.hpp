#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <string_view>

#include <troupe/binding.hpp>

namespace troupe {

/// The standard kind: a countdown on the runtime's clock, which a load resumes with the time that it had left.
/// Registering it binds `timer_start(seconds)` and `timer_left(timer)`, which is 0 for a dead timer.
struct Timer {
  static constexpr std::string_view KIND = "Timer";

  struct Resource {
    Time due;
  };

  /// Nanoseconds left.
  using SaveKey = std::int64_t;

  /// Longer countdowns are cut to this, which the clock can always add.
  static constexpr Time longest = std::chrono::years(100);

  static Time left(const HostContext& context, const Resource& timer) {
    return std::max(timer.due - context.now(), Time{});
  }

  static std::optional<SaveKey> save_key(const HostContext& context, const Resource& timer) {
    return left(context, timer).count();
  }

  static std::optional<Resource> resolve(LoadContext& context, SaveKey remaining) {
    return Resource{context.now() + std::clamp(Time(remaining), Time{}, longest)};
  }

  static Time due(const Resource& timer) { return timer.due; }

  static void install(auto& builder) {
    using Seconds = std::chrono::duration<double>;
    builder.action("timer_start", [](Call& call, Registry<Timer>& timers, double seconds) {
      const Seconds length(seconds > 0 ? std::min(seconds, Seconds(longest).count()) : 0);
      return timers.mint({call.now() + std::chrono::round<Time>(length)});
    });
    const auto timer_left = [](Call& call, const Resource& timer) {
      if (timer.due > call.now()) {
        call.changes_at_rate(-1);
        call.recheck_at(timer.due);
      }
      return Seconds(left(call, timer)).count();
    };
    builder.query("timer_left", timer_left, if_dead(0.0));
  }
};

}  // namespace troupe
