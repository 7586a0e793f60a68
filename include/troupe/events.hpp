#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>

#include <troupe/scope.hpp>
#include <troupe/turn.hpp>

namespace troupe {

/// A variable that one committed step, or one write by the host, left with another value.
struct VariableChange {
  std::string name;
  Value value;
  Scope scope = Scope::World;
  /// The flow whose step it was, or whose Local variable it is. Empty for a write through the world.
  std::optional<FlowId> flow;
};

using Observer = std::function<void(const VariableChange&)>;

/// Names an observer, to remove it.
enum class ObserverId : std::uint64_t {};

/// A binding was given a handle whose resource is gone.
struct DeadHandleDeref {
  FlowId flow{};
  std::string kind;
  std::uint64_t id = 0;

  bool operator==(const DeadHandleDeref&) const = default;
};

/// Names a world within its runtime.
enum class WorldId : std::uint64_t {};

/// Something that happened in a world. It keeps alive the handles in it.
struct Event {
  WorldId world{};
  std::variant<Turn, VariableChange, DeadHandleDeref> what;
  /// The turn is a sleeping flow's waking, so no request's future has it.
  bool woke = false;
  /// A load has since replaced the state that this came from. Only a `FrameLoop` holds events that long.
  /// Its turn has no cues any more: those that belong to the loaded state come again, `restored`.
  bool superseded = false;
  /// The turn has only cues, which had not been delivered when the loaded save was made. It asks nothing of the host,
  /// so its status is `Sleeping`, whatever the flow's own.
  bool restored = false;
};

}  // namespace troupe
