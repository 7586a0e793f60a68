#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <troupe/turn.hpp>
#include <troupe/value.hpp>

namespace troupe {

/// A cue that had not reached the host when a save was made. Loading the save delivers it.
struct SavedCue {
  /// What it was waiting for.
  enum class To : std::uint8_t {
    Event,     ///< A `FrameLoop`'s `drain`, with its turn.
    Function,  ///< Its binding's pinned function.
  };

  FlowId flow{};         ///< It may have been despawned since.
  std::string key = {};  ///< The flow's, for a function's `Call`.
  std::uint64_t turn = 0;
  std::string name = {};
  std::vector<Value> arguments = {};
  To to = To::Event;
  bool woke = false;  ///< That of its `Event`.

  bool operator==(const SavedCue&) const = default;
};

}  // namespace troupe
