#pragma once

// Worlds with the policy, kinds and externals that the options name. These throw unless the options fit the story.

#include <troupe/direct.hpp>
#include <troupe/runtime.hpp>

#include "options.hpp"

namespace troupe::server {

WorldBuilder<World> plan_world(Runtime& runtime, const Story& story, const Options& options);

/// A world on the calling thread, to try things on.
DirectWorld scratch_world(const Story& story, const Options& options);

void check_story(const Story& story, const Options& options);

}  // namespace troupe::server
