#include "worlds/mover.hpp"

#include <algorithm>

#include "log.hpp"
#include "worlds/moving.hpp"

namespace troupe::server {
namespace {

constexpr std::int64_t worlds_moved_together = 16;

}  // namespace

Task<> Mover::settle_story(std::string story) { return settle_story(std::move(story), {.asks_others = true}); }

Task<> Mover::settle_story(std::string story, Pass pass) {
  const std::int64_t activation = context_.catalog.story(story).activation;
  for (Page<StoredWorld> page{.more = true}; page.more;) {
    const WorldNumber after = page.items.empty() ? 0 : page.items.back().number;
    page = co_await context_.store->worlds_of(story, after, worlds_moved_together);
    co_await settle_worlds(page.items, pass);
    if (context_.stopping) co_return;
  }
  if (pass.left_some || context_.catalog.story(story).settled >= activation) co_return;
  co_await context_.catalog.edit(story,
                                 [&](StoredStory& stored) { stored.settled = std::max(stored.settled, activation); });
}

Task<> Mover::settle_all() {
  Pass pass;
  std::vector<std::string> unsettled;
  for (const auto& [name, story] : context_.catalog.stories()) {
    if (story.settled < story.activation) unsettled.push_back(name);
  }
  for (const std::string& story : unsettled) co_await settle_story(story, pass);
  for (Page<StoredWorld> page{.more = true}; page.more && !context_.stopping;) {
    const WorldNumber after = page.items.empty() ? 0 : page.items.back().number;
    page = co_await context_.store->unsettled_worlds(after, worlds_moved_together);
    co_await settle_worlds(page.items, pass);
  }
}

Task<> Mover::settle_worlds(const std::vector<StoredWorld>& rows, Pass& pass) {
  std::vector<Task<>> moves;
  for (const StoredWorld& row : rows) {
    if (row.judged != context_.catalog.story(row.story).activation || row.judge_again || row.converting)
      moves.push_back(settle_world(row, pass));
  }
  return run_together(context_.loop, std::move(moves));
}

Task<> Mover::settle_world(const StoredWorld& row, Pass& pass) {
  const Leases::Claim claim = co_await context_.leases.claim(row.name);
  if (claim) {
    const bool settled = co_await settle_own_world(row);
    pass.left_some |= !settled || (claim.lease() && claim.lease()->ended());
  } else if (pass.asks_others) {
    const HttpResponse answer = co_await settle_elsewhere(row);
    pass.left_some |= answer.status != 200;
  } else {
    pass.left_some = true;
  }
}

Task<HttpResponse> Mover::settle_elsewhere(const StoredWorld& row) {
  HttpRequest request = context_.admin_request("POST", row.name);
  request.path.emplace_back("move");
  WorldRequest move{.world = row.name, .request = request, .may_make_world = true, .repeatable = true};
  move.answer = [&](LeasePtr) -> Task<HttpResponse> {
    const bool settled = co_await settle_own_world(row);
    co_return settled ? HttpResponse() : response_for(storage_failed());
  };
  co_return co_await context_.dispatcher.send(move);
}

/// Gives false if a later attempt may do more.
Task<bool> Mover::settle_own_world(const StoredWorld& row) {
  const std::uint64_t failures = context_.committer.failed_commits;
  const WorldPtr world = co_await worlds_.find(row.name);
  if (!world) co_return true;
  bool may_pass = false;
  try {
    co_await judge(world);
    co_await convert_flows(world);
  } catch (const std::exception& failure) {
    if (failures != context_.committer.failed_commits) throw storage_failed();
    // One world that cannot be read must not keep the others from moving.
    if (world->state() != ResidentWorld::State::Gone)
      log(Level::Error, "move_failed", {{"world", row.name}, {"message", failure.what()}});
    const auto* error = dynamic_cast<const Error*>(&failure);
    may_pass = error != nullptr && error->code() == ErrorCode::Io;
  }
  co_return !may_pass && world->state() != ResidentWorld::State::Gone;
}

}  // namespace troupe::server
