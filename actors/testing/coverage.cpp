#include <algorithm>

#include <troupe/testing.hpp>

#include "actors/flow_actor.hpp"
#include "core/names.hpp"

namespace troupe::testing {

Coverage::Coverage(Story story)
    : story_(std::move(story)), unvisited_(std::make_shared<std::vector<std::string>>(story_.knots())) {
  const story::Program& program = detail::StoryAccess::data(story_).script.program;
  std::erase_if(*unvisited_, [&](const std::string& knot) {
    return story::is_standard_knot(knot) || std::ranges::count(program.externals, knot, &story::External::name) > 0;
  });
  for (const std::string& knot : *unvisited_) {
    if (program.containers[detail::find_knot(program, knot)].visits != story::none) continue;
    throw Error(ErrorCode::InvalidArgument,
                "the story keeps no count for '" + knot + "'; load it with CompileOptions::count_all_visits");
  }
}

void Coverage::note_visits(const actors::FlowActor& flow) const {
  const std::shared_ptr<const detail::Setup> latest = flow.core().admission.latest_setup();
  const detail::Setup& setup = *latest;
  if (&detail::StoryAccess::data(setup.story) != &detail::StoryAccess::data(story_)) return;
  vm::State local = flow.record.state.local;
  const actors::VersionPtr version = flow.core().version.get();
  detail::StateReader reader(setup, &local, *version, nullptr);
  std::erase_if(*unvisited_, [&](const std::string& knot) { return reader.visits(knot) > 0; });
}

}  // namespace troupe::testing
