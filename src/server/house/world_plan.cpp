#include "house/world_plan.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <troupe/timer.hpp>

#include "house/kinds.hpp"

namespace troupe::server {
namespace {

bool names(const std::vector<std::string>& list, const std::string& name) {
  return std::ranges::find(list, name) != list.end();
}

template <class Builder>
Builder configured(Builder builder, const Story& story, const Options& options) {
  builder.policy(options.policy).kind(Timer{});
  for (const std::string& kind : options.kinds) builder.kind(RecipeKind{kind});
  std::vector<std::string> unnamed;
  for (const std::string& name : story.externals()) {
    if (names(options.cues, name)) {
      builder.cue(name);
    } else if (names(options.asyncs, name)) {
      builder.async(name);
    } else if (names(options.fallbacks, name)) {
      builder.fallback({{name}});
    } else if (name != "timer_start" && name != "timer_left") {
      unnamed.push_back(name);
    }
  }
  if (!unnamed.empty()) {
    throw Error(ErrorCode::BadBinding,
                fmt::format("the story calls externals that nothing serves: {}; name each with --cue, --async or "
                            "--fallback",
                            fmt::join(unnamed, ", ")));
  }
  return builder;
}

}  // namespace

WorldBuilder<World> plan_world(Runtime& runtime, const Story& story, const Options& options) {
  return configured(runtime.world(story), story, options);
}

DirectWorld scratch_world(const Story& story, const Options& options) {
  return configured(direct(story), story, options).start();
}

void check_story(const Story& story, const Options& options) {
  DirectWorld world = scratch_world(story, options);
  if (!options.recover_at.empty()) std::ignore = world.spawn(options.recover_at);
}

}  // namespace troupe::server
