#pragma once

#include <memory>

#include <troupe/frame_loop.hpp>
#include <troupe/runtime.hpp>
#include <troupe/troupe.h>

// NOLINTBEGIN(readability-identifier-naming): C names these.

struct troupe_runtime {
  troupe::Runtime runtime;
};

struct troupe_loop {
  troupe::FrameLoop loop;
  int drains = 0;  // Under way, one inside another.
};

// NOLINTEND(readability-identifier-naming)

namespace troupe::c {

/// Null for no loop.
inline std::shared_ptr<detail::Pump> pump_of(const troupe_loop* loop) {
  return loop != nullptr ? pinned_to(loop->loop).pump : nullptr;
}

/// For a call that waits for the workers, which a callback on one of them must not do. `cure` ends the message.
void refuse_in_callback(const char* cure);

}  // namespace troupe::c
