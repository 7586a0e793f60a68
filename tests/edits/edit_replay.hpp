#pragma once

#include <string>

#include "save/support.hpp"

namespace saves::replay {

/// An edit to a scene, and a way through the scene that picks the same choices, by number, in both versions.
struct EditedScene {
  /// The knot `scene` and any that it needs, as `Patch::from_diff` takes them. It ends with `-> leave`. On its route it
  /// must call the tunnel `errand`, the function `bells()` and the thread `beggar(-> back)`, which are supplied.
  std::string diff;
  Texts route;       ///< Part of the old wording of each choice to pick.
  Texts added = {};  ///< Lines that stand for no line of the old story.
};

/// Saves the old story after every line and at every offer of the route. Each save must go on in the new story exactly
/// as a game does that took the route there from the start. The scene is played as a knot, a tunnel and a thread.
void check_every_save(const EditedScene& scene);

}  // namespace saves::replay
