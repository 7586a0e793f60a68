#pragma once

#include <memory>
#include <vector>

#include "story/program.hpp"
#include "vm/lists.hpp"
#include "vm/value.hpp"

namespace troupe::vm {

/// A program with the values that it starts from. It never changes, so any thread may read it.
struct Script {
  /// Runs the story's declarations. Throws `BadStory` if that fails.
  explicit Script(story::Tree tree, std::shared_ptr<const story::NotePlan> notes = {});

  story::Program program;
  Lists lists;
  std::vector<Value> list_constants;
  std::vector<Value> defaults;  ///< For each global.
};

}  // namespace troupe::vm
