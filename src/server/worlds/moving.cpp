#include "worlds/moving.hpp"

#include <algorithm>

#include <boost/json.hpp>
#include <fmt/core.h>

#include "finally.hpp"
#include "log.hpp"
#include "refusal.hpp"
#include "worlds/trial.hpp"

namespace troupe::server {
namespace {

/// While more flows than this have played on since they were tried, they are tried again with turns going on.
constexpr std::size_t few_flows = 32;
constexpr int most_rounds = 4;
constexpr std::int64_t conversions_together = 32;

/// One attempt to move a world.
class WorldMove {
public:
  WorldMove(ResidentWorld& world, VersionPtr target, std::int64_t activation)
      : world_(world), context_(world.context), target_(std::move(target)), activation_(activation) {}

  Task<> run(bool forced) {
    world_.changed.emplace();
    const Finally unwatched([&] { world_.changed.reset(); });
    if (!forced) co_await try_all();
    if (!obstacle_) co_await world_.evict_flows();
    for (int round = 0; !forced && !obstacle_ && round < most_rounds && world_.changed->size() > few_flows; ++round)
      co_await try_changed();
    if (context_.stopping) co_return;
    if (obstacle_) co_return co_await hold_back();

    const SharedMutex::Lock alone = co_await world_.access.lock();
    if (world_.state() == ResidentWorld::State::Gone) co_return;
    co_await world_.stop();
    if (forced) {
      co_await try_shared_state();
    } else {
      co_await try_changed();
    }
    if (obstacle_ && (!forced || unreadable_)) co_return co_await hold_back();
    co_await move();
  }

private:
  /// Begins a fresh trial, from the world as it is now.
  Task<> try_shared_state() {
    co_await world_.synced();
    entries_ = co_await context_.store->entries(world_.row().number);
    trial_.emplace(context_, world_.row().story, target_);
    const Outcome outcome = co_await trial_->try_world(world_.row().version, entries_);
    unreadable_ = !outcome.error.empty();
    note(outcome);
  }

  Task<> try_all() {
    co_await try_shared_state();
    // The flow that held it back last time most likely still does.
    std::set<FlowNumber> suspects;
    if (world_.row().obstacle) suspects.insert(world_.row().obstacle->flow);
    co_await try_flows(suspects);
    for (Page<StoredFlow> page{.more = true}; page.more && !obstacle_ && !context_.stopping;) {
      const FlowNumber after = page.items.empty() ? 0 : page.items.back().number;
      page = co_await context_.store->flows(world_.row().number, after, Trial::flows_together);
      co_await try_page(page.items);
    }
  }

  Task<> try_changed() {
    const std::set<FlowNumber> changed = std::exchange(*world_.changed, {});
    if (changed.contains(0)) co_await try_shared_state();
    co_await world_.synced();
    co_await try_flows(changed);
  }

  Task<> try_flows(const std::set<FlowNumber>& numbers) {
    for (auto next = numbers.begin(); next != numbers.end() && !obstacle_;) {
      std::vector<StoredFlow> flows;
      for (; next != numbers.end() && std::ssize(flows) < Trial::flows_together; ++next) {
        std::optional<StoredFlow> flow = co_await context_.store->flow(world_.row().number, *next);
        if (flow) flows.push_back(std::move(*flow));
      }
      co_await try_page(flows);
    }
  }

  Task<> try_page(const std::vector<StoredFlow>& flows) {
    const std::vector<Outcome> outcomes = co_await trial_->load_flows(flows);
    for (const Outcome& outcome : outcomes) note(outcome);
  }

  void note(const Outcome& outcome) {
    if (!obstacle_ && !outcome.losses.empty()) obstacle_ = {outcome.flow, outcome.losses.front()};
  }

  Task<> hold_back() {
    if (world_.state() == ResidentWorld::State::Gone) co_return;
    StoredWorld row = world_.row();
    if (row.judged != activation_) {
      log(Level::Warning, "held_back",
          {{"world", row.name}, {"version", row.version}, {"flow", obstacle_->flow}, {"reason", obstacle_->reason}});
    }
    row.judged = activation_;
    row.obstacle = obstacle_;
    row.judge_again = world_.changed->contains(obstacle_->flow);
    world_.write_row(std::move(row));
    co_await world_.synced();
  }

  Task<> move() {
    const Entries entries = co_await trial_->entries_to_store(entries_);
    StoredWorld row = world_.row();
    if (obstacle_) log(Level::Warning, "carried_over", {{"world", row.name}, {"loss", obstacle_->reason}});
    row.version = target_->number;
    row.places = target_->places;
    row.judged = activation_;
    row.obstacle.reset();
    row.judge_again = false;
    row.converting = true;
    world_.replace_entries(entries_, entries);
    world_.write_row(std::move(row));
    world_.changes().history.push_back({"moved", fmt::format(R"({{"version":{}}})", target_->number)});
    co_await world_.synced();
  }

  ResidentWorld& world_;
  Context& context_;
  VersionPtr target_;
  std::int64_t activation_;
  Entries entries_;
  std::optional<Trial> trial_;
  std::optional<Obstacle> obstacle_;
  bool unreadable_ = false;  // Not even force moves a world whose entries cannot be read, since that would drop them.
};

Task<> convert_flow(ResidentWorld& world, FlowNumber number) {
  const SharedMutex::Lock shared = co_await world.access.lock_shared();
  const LockedFlow flow = co_await world.lock_flow(number);
  if (!flow) co_return;
  const bool unused = flow->state() == ResidentFlow::State::Stored;
  co_await flow->load();
  flow->renew_alarm();
  if (unused) world.evict_soon(*flow);
}

}  // namespace

Task<> judge(WorldPtr world, Judgement how) {
  const Mutex::Lock lock = co_await world->judging.lock();
  Catalog& catalog = world->context.catalog;
  const StoredStory story = catalog.story(world->row().story);
  StoredWorld row = world->row();
  const bool known = row.judged == story.activation && !row.judge_again && (how == Judgement::IfDue || !row.obstacle);
  if (known || world->state() == ResidentWorld::State::Gone) co_return;
  if (row.version == story.active) {
    row.judged = story.activation;
    row.obstacle.reset();
    row.judge_again = false;
    world->write_row(std::move(row));
    co_return co_await world->synced();
  }
  VersionPtr target = co_await catalog.version(story.name, story.active);
  WorldMove move(*world, std::move(target), story.activation);
  // A world of an unknown version has no story of its own to stay on.
  co_await move.run(how == Judgement::Forced || story.forced || row.version == unknown_version);
}

Task<> convert_flows(WorldPtr world) {
  const Mutex::Lock lock = co_await world->converting.lock();
  Context& context = world->context;
  const StoredWorld before = world->row();
  if (!before.converting) co_return;
  const Author current{before.version, before.places};
  for (Page<FlowSummary> page{.more = true}; page.more;) {
    if (context.stopping || world->state() == ResidentWorld::State::Gone) co_return;
    const FlowNumber after = page.items.empty() ? 0 : page.items.back().number;
    page = co_await context.store->summaries(before.number, after, conversions_together);
    std::vector<Task<>> conversions;
    for (const FlowSummary& flow : page.items) {
      if (flow.author != current || flow.status == unresumable_status)
        conversions.push_back(convert_flow(*world, flow.number));
    }
    co_await run_together(context.loop, std::move(conversions));
  }
  // If it has been judged again meanwhile, it may have moved again.
  if (StoredWorld row = world->row(); row.judged == before.judged && row.version == before.version) {
    row.converting = false;
    world->write_row(std::move(row));
  }
  co_await world->synced();
}

}  // namespace troupe::server
