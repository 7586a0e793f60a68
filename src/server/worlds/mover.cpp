#include "worlds/mover.hpp"

#include <algorithm>

#include "log.hpp"
#include "worlds/moving.hpp"

namespace troupe::server {
namespace {

constexpr std::int64_t worlds_moved_together = 16;

}  // namespace

Task<> Mover::settle_story(std::string story) {
  const std::int64_t activation = context_.catalog.story(story).activation;
  for (Page<StoredWorld> page{.more = true}; page.more;) {
    const WorldNumber after = page.items.empty() ? 0 : page.items.back().number;
    page = co_await context_.store->worlds_of(story, after, worlds_moved_together);
    co_await settle_worlds(page.items);
    if (context_.stopping) co_return;
  }
  if (context_.catalog.story(story).settled >= activation) co_return;
  co_await context_.catalog.edit(story,
                                 [&](StoredStory& stored) { stored.settled = std::max(stored.settled, activation); });
}

Task<> Mover::settle_all() {
  // No story is ever removed, so the iterator outlasts the suspension.
  for (const auto& story : context_.catalog.stories()) {
    if (story.second.settled < story.second.activation) co_await settle_story(story.first);
  }
  for (Page<StoredWorld> page{.more = true}; page.more && !context_.stopping;) {
    const WorldNumber after = page.items.empty() ? 0 : page.items.back().number;
    page = co_await context_.store->unsettled_worlds(after, worlds_moved_together);
    co_await settle_worlds(page.items);
  }
}

Task<> Mover::settle_worlds(const std::vector<StoredWorld>& rows) {
  std::vector<Task<>> moves;
  for (const StoredWorld& row : rows) {
    if (row.judged != context_.catalog.story(row.story).activation || row.judge_again || row.converting)
      moves.push_back(settle_world(row));
  }
  return run_together(context_.loop, std::move(moves));
}

Task<> Mover::settle_world(const StoredWorld& row) {
  const std::uint64_t failures = context_.committer.failed_commits;
  const WorldPtr world = co_await worlds_.find(row.name);
  if (!world) co_return;
  try {
    co_await judge(world);
    co_await convert_flows(world);
  } catch (const std::exception& error) {
    if (failures != context_.committer.failed_commits) throw storage_failed();
    // One world that cannot be read must not keep the others from moving.
    if (world->state() != ResidentWorld::State::Gone)
      log(Level::Error, "move_failed", {{"world", row.name}, {"message", error.what()}});
  }
}

}  // namespace troupe::server
