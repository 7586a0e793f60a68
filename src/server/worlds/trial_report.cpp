#include "worlds/trial_report.hpp"

#include <boost/json.hpp>
#include <fmt/core.h>

#include "refusal.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t most_sentences = 200;
constexpr std::size_t most_examples = 3;
constexpr std::int64_t worlds_tried_together = 8;

Task<> try_world(Context& context, const StoredWorld& world, VersionPtr version, TrialExtent extent,
                 TrialReport& report) {
  Trial trial(context, world.story, std::move(version));
  const Entries entries = co_await context.store->entries(world.number);
  const Outcome shared = co_await trial.try_world(world.version, entries);
  bool held_back = report.add(world.name, shared);
  for (Page<StoredFlow> page{.more = true}; page.more && !context.stopping;) {
    const FlowNumber after = page.items.empty() ? 0 : page.items.back().number;
    page = co_await context.store->flows(world.number, after, Trial::flows_together);
    const std::vector<Outcome> outcomes = co_await trial.load_flows(page.items);
    for (const Outcome& outcome : outcomes) held_back |= report.add(world.name, outcome);
    if (extent == TrialExtent::Sample) break;
  }
  report.add_world(held_back);
}

}  // namespace

bool TrialReport::add(const std::string& world, const Outcome& outcome) {
  flows_ += outcome.flow != 0 ? 1 : 0;
  approximate_ += outcome.approximate ? 1 : 0;
  already_unresumable_ += outcome.already_unresumable ? 1 : 0;
  if (outcome.lost_in) {
    ++unresumable_;
    ++unresumable_by_knot_[*outcome.lost_in];
  }
  for (const std::string& sentence : outcome.losses) count(losses_, sentence, world, outcome.flow);
  for (const std::string& sentence : outcome.adjustments) count(adjustments_, sentence, world, outcome.flow);
  return !outcome.losses.empty();
}

void TrialReport::count(Counts& counts, const std::string& sentence, const std::string& world, FlowNumber flow) {
  if (counts.size() >= most_sentences && !counts.contains(sentence)) return;
  if (++counts[sentence] > most_examples) return;
  boost::json::object example;
  example["world"] = world;
  if (flow != 0) example["flow"] = flow;
  examples_[sentence].push_back(std::move(example));
}

void TrialReport::add_world(bool held_back) {
  ++worlds_;
  worlds_held_back_ += held_back ? 1 : 0;
}

void TrialReport::refuse(std::string_view cure) const {
  if (unresumable_ > 0)
    throw Refusal(409, "unresumable", fmt::format("{} flows could not go on in this story; {}", unresumable_, cure));
  throw Refusal(409, "lossy", fmt::format("this story would lose state, such as: {}. {}", first_loss(), cure));
}

boost::json::object TrialReport::to_json() const {
  using boost::json::value_from;
  return {{"worlds", worlds_},
          {"worlds_held_back", worlds_held_back_},
          {"flows", flows_},
          {"approximate", approximate_},
          {"unresumable", unresumable_},
          {"unresumable_by_knot", value_from(unresumable_by_knot_)},
          {"already_unresumable", already_unresumable_},
          {"losses", value_from(losses_)},
          {"adjustments", value_from(adjustments_)},
          {"examples", value_from(examples_)}};
}

Task<TrialReport> try_version(Context& context, std::string story, VersionPtr version, TrialExtent extent) {
  TrialReport report;
  for (Page<StoredWorld> page{.more = true}; page.more;) {
    const WorldNumber after = page.items.empty() ? 0 : page.items.back().number;
    page = co_await context.store->worlds_of(story, after, worlds_tried_together);
    std::vector<Task<>> trials;
    trials.reserve(page.items.size());
    for (const StoredWorld& world : page.items) trials.push_back(try_world(context, world, version, extent, report));
    co_await run_together(context.loop, std::move(trials));
    if (context.stopping) throw Refusal(503, "overloaded", "the server is stopping; try again when it is back");
    if (extent == TrialExtent::Sample) break;
  }
  co_return report;
}

}  // namespace troupe::server
