#pragma once

#include <optional>

#include <troupe/troupe.h>

#include "c/arguments.hpp"
#include "c/kind.hpp"
#include "c/sides.hpp"

/// It has one of the two sides; or neither, while it is being freed.
struct troupe_world {  // NOLINT(readability-identifier-naming): C names it.
  troupe::c::CallbackKinds kinds;
  std::unique_ptr<troupe::c::DirectSide> direct = {};
  std::optional<troupe::c::ThreadedSide> threaded = {};
};

namespace troupe::c {

/// Refuses a direct world. `cure` ends the message.
ThreadedSide& threaded_side(troupe_world& world, const char* cure = "start the world with a runtime");

/// Calls `use` with whichever side the world has.
void on_either_side(troupe_world* world, const auto& use) {
  if (DirectSide* side = need(world, "world").direct.get()) {
    const Counted call(side->calls);
    use(*side);
  } else {
    with_actors([&] { use(threaded_side(*world)); });
  }
}

SpawnOptions spawn_options_in(const troupe_spawn_options* options);
WakeCondition wake_in(const troupe_wake& wake);

}  // namespace troupe::c
