#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include <troupe/world.hpp>
#include <troupe/world_builder.hpp>

namespace caf {
class actor_system;  // NOLINT(readability-identifier-naming)
}

namespace troupe {

namespace actors {
class RuntimeCore;
}

enum class ClockMode : std::uint8_t {
  Steady,  ///< It runs by itself.
  Manual,  ///< It moves only by `Runtime::advance_clock`, so that a replay sees the same times.
};

struct RuntimeOptions {
  unsigned threads = 0;  ///< Worker threads; 0 for one a core. Unused on the host's own actor system.
  ClockMode clock = ClockMode::Steady;
  /// Hears of each failure that nobody else would: what a callback or observer threw, an error whose future was
  /// dropped, and a flow's fault that no future, listener or journal gets. It runs on any thread, and on several at
  /// once. Without it, and once the runtime has been destroyed, those go to standard error.
  std::function<void(std::string_view)> on_error = {};
};

/// The worker threads, and the worlds that run on them. Any thread may use it.
class Runtime {
public:
  /// Throws `Limit` if the operating system will not start its threads.
  explicit Runtime(const RuntimeOptions& options = {});
  /// Runs on the host's scheduler and clock, and starts no thread. `system` must outlive the runtime, and no actor
  /// that its scheduler runs may block on a future or destroy the runtime. See <troupe/caf.hpp>.
  explicit Runtime(caf::actor_system& system, const RuntimeOptions& options = {});
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /// Stops every world, and waits until each request has had its answer. It must not run inside any
  /// binding, observer or callback. Worlds, flows, handles and futures may outlive it.
  ~Runtime();

  /// Describes a world of this story. The builder must not outlive the runtime.
  [[nodiscard]] WorldBuilder<World> world(Story story);

  [[nodiscard]] Time now() const;
  /// Moves a `Manual` clock on, and wakes what was waiting for that. Throws for any other clock.
  void advance_clock(Time by);

private:
  friend actors::RuntimeAccess;

  explicit Runtime(std::shared_ptr<actors::RuntimeCore> core) : core_(std::move(core)) {}

  std::shared_ptr<actors::RuntimeCore> core_;
};

}  // namespace troupe
