#pragma once

#include <cstdint>
#include <deque>
#include <map>

#include "actors/step.hpp"

namespace troupe::actors {

/// The steps that need both the world and a pinned registry, and wait for its loop with neither.
///
/// A registry is summoned for one step at a time, so whatever else the world has to do gets its turn between them.
class ParkedSteps {
public:
  /// The step has been rewound from a call to the registry that it names.
  void add(StepPtr step);
  /// For the answer to a summons.
  StepPtr take(std::uint32_t registry);
  /// A step that `take` gave no longer needs the world.
  void note_finished(const ActorStep& step);

private:
  struct Queue {
    std::deque<StepPtr> steps;
    std::uint32_t taken = 0;
    bool summoned = false;  ///< From a summons until the step that it led to has finished.
  };

  static void summon(const WorldCore& core, std::uint32_t registry);

  std::map<std::uint32_t, Queue> queues_;
};

}  // namespace troupe::actors
