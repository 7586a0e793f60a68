#pragma once

#include <vector>

#include <troupe/story.hpp>

#include "vm/script.hpp"

namespace troupe::detail {

struct StoryData {
  StoryData(story::Tree tree, std::vector<Diagnostic> warnings)
      : script(std::move(tree)), warnings(std::move(warnings)) {}

  vm::Script script;
  std::vector<Diagnostic> warnings;
};

/// These throw `UnknownName`, with the nearest name that the story has.
story::ContainerId find_knot(const story::Program& program, std::string_view name);
std::uint32_t find_variable(const story::Program& program, std::string_view name);

}  // namespace troupe::detail
