#include "worlds/trial.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include <boost/algorithm/string/replace.hpp>
#include <boost/json.hpp>
#include <fmt/core.h>

#include "log.hpp"
#include "worlds/call_ids.hpp"
#include "worlds/handles.hpp"

namespace troupe::server {
namespace {

std::vector<std::string> of_any_flow(std::vector<std::string> sentences) {
  for (std::string& sentence : sentences) boost::replace_first(sentence, "flow '*'", "a flow");
  return sentences;
}

/// A version that does not share these does not carry them either, and a rollback will want them.
void keep_fixed_counters(const Entries& stored, Entries& now) {
  for (const auto& entry : stored) {
    if (is_fixed_counter(entry.first)) now.insert(entry);
  }
}

}  // namespace

/// Passes the ids of a flow's choices from the journal, which hears them on a worker, to the loop.
class Trial::ChoiceIds {
public:
  void hear(JournalRecord record) {
    if (!record.flow) return;
    const std::scoped_lock lock(mutex_);
    by_flow_[record.flow->turn.id.flow] = std::move(record.flow->choice_ids);
  }

  std::vector<std::string> take(FlowId flow) {
    const std::scoped_lock lock(mutex_);
    auto taken = by_flow_.extract(flow);
    return taken ? std::move(taken.mapped()) : std::vector<std::string>();
  }

private:
  std::mutex mutex_;
  std::map<FlowId, std::vector<std::string>> by_flow_;
};

bool is_fixed_counter(const std::string& entry) {
  return entry == "turn_index" || entry == "rng_seed" || entry == "previous_random";
}

// A lockstep world wakes nobody until it is ticked, which this one never is.
Trial::Trial(Context& context, std::string story, VersionPtr version)
    : context_(context),
      story_(std::move(story)),
      version_(std::move(version)),
      choice_ids_(std::make_shared<ChoiceIds>()),
      world_(
          version_->plan(context.trial_runtime, context.options.limits)
              .lockstep()
              .journal([ids = choice_ids_](JournalRecord record) { ids->hear(std::move(record)); }, JournalPlaces::Omit)
              .start()) {}

Trial::~Trial() { world_.stop(); }

Task<LoadResult> Trial::load_entries(const Entries& entries) {
  std::vector<std::string> saves;
  for (const auto& [name, saved] : entries) saves.push_back(saved.json);
  return context_.loop.answer(world_.load_entries(std::move(saves)));
}

Task<Outcome> Trial::load_world(VersionNumber from, const Entries& stored) {
  from_ = co_await context_.catalog.version_if_it_compiles(story_, from);
  if (!from_) co_return outcome_of(co_await load_entries(stored));

  Trial before(context_, story_, from_);
  const LoadResult as_it_is = co_await before.load_entries(stored);
  Entries whole = co_await before.entries();
  keep_fixed_counters(stored, whole);
  LoadResult loaded = co_await load_entries(whole);

  // A load gives what is no longer shared to the flows in the same save. Stored flows are each in a save of their own.
  std::vector<std::string> unshared;
  for (const ScopeChange& change : loaded.report.scope_changes) {
    if (change.now == Scope::Local)
      unshared.push_back(
          fmt::format("the variable '{}' is no longer shared, so each flow has its default", change.variable));
  }
  std::erase_if(loaded.report.scope_changes, [](const ScopeChange& change) { return change.now == Scope::Local; });
  if (const std::string &was = from_->bundle.settings.scope, &now = version_->bundle.settings.scope; was != now)
    unshared.push_back(fmt::format("the scope was {}, and is now {}", was, now));
  std::vector<std::string> newly_carried;
  std::ranges::set_difference(loaded.report.carried, as_it_is.report.carried, std::back_inserter(newly_carried));

  Outcome outcome = outcome_of(std::move(loaded));
  std::ranges::move(unshared, std::back_inserter(outcome.losses));
  if (!outcome.losses.empty()) co_return outcome;
  for (const std::string& thing : newly_carried) outcome.losses.push_back(thing + " is no longer shared");
  co_return outcome;
}

Task<Outcome> Trial::try_world(VersionNumber from, const Entries& stored) {
  Outcome outcome;
  try {
    outcome = co_await load_world(from, stored);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::Io) throw;
    outcome.error = error.what();
    outcome.losses.push_back("the world's shared state cannot be read: " + outcome.error);
  }
  co_return outcome;
}

Task<std::vector<Outcome>> Trial::load_flows(const std::vector<StoredFlow>& flows) {
  std::vector<Outcome> outcomes(flows.size());
  std::vector<Task<>> loads;
  loads.reserve(flows.size());
  for (std::size_t index = 0; index < flows.size(); ++index) loads.push_back(load_flow(flows[index], outcomes[index]));
  co_await run_together(context_.loop, std::move(loads));
  co_return outcomes;
}

Task<> Trial::load_flow(const StoredFlow& flow, Outcome& outcome) {
  ChosenSave chosen = co_await choose_save(context_, story_, flow, *version_);
  outcome = co_await spawn(std::move(chosen.json), false);
  if (!outcome.error.empty() || (outcome.lost_in && flow.status == unresumable_status))
    outcome = {.already_unresumable = true};
  outcome.flow = flow.number;
}

Task<std::vector<Outcome>> Trial::load_saves(std::vector<std::string> saves) {
  std::vector<Outcome> outcomes(saves.size());
  std::vector<Task<>> loads;
  loads.reserve(saves.size());
  for (std::size_t index = 0; index < saves.size(); ++index)
    loads.push_back(load_save(std::move(saves[index]), outcomes[index]));
  co_await run_together(context_.loop, std::move(loads));
  co_return outcomes;
}

Task<> Trial::load_save(std::string save, Outcome& outcome) { outcome = co_await spawn(std::move(save), true); }

Task<Outcome> Trial::spawn(std::string save, bool with_turn) {
  const bool waiting = !call_id_in(save).empty();
  Future<RestoredFlow> spawned = world_.spawn_saved(std::move(save), "");
  Outcome outcome;
  try {
    RestoredFlow restored = co_await context_.loop.answer(std::move(spawned));
    outcome = outcome_of(std::move(restored.loaded));
    if (waiting && outcome.lost_in) outcome.losses.emplace_back("a flow's waiting async call is dropped");
    if (with_turn) outcome.turn = co_await context_.loop.answer(restored.flow.last_turn());
    if (!outcome.turn.choices.empty()) {
      co_await context_.loop.answer(restored.flow.checkpoint());
      co_await context_.loop.answer(world_.journaled());
      outcome.choice_ids = choice_ids_->take(restored.flow.id());
    }
    restored.flow.despawn();
  } catch (const Error& error) {
    outcome.error = error.what();
  }
  co_return outcome;
}

Outcome Trial::outcome_of(LoadResult loaded) const {
  Outcome outcome;
  for (FlowReport& flow : loaded.report.flows) {
    flow.key = "*";
    outcome.approximate = flow.approximate;
    if (!flow.resumed) outcome.lost_in = flow.knot;
  }
  // It is given no recipes, so what the report says of handles is not what a real load would.
  const RehydrationReport handles = std::exchange(loaded.rehydration, {});
  for (const auto* some :
       {&handles.rebound, &handles.dead_by_resolve, &handles.dead_ephemeral, &handles.dead_by_unregistered_kind})
    std::ranges::transform(*some, std::back_inserter(outcome.tokens), token_of);
  outcome.losses = of_any_flow(loaded.losses());
  outcome.adjustments = of_any_flow(loaded.adjustments());
  if (!from_) return outcome;
  for (const std::string& kind : from_->bundle.settings.kinds) {
    if (!version_->bundle.settings.has_kind(kind) && std::ranges::count(outcome.tokens, kind, &Token::first) > 0)
      outcome.losses.push_back(fmt::format("the kind '{}' is gone, so handles of it are dead", kind));
  }
  return outcome;
}

Task<Entries> Trial::entries() {
  const EntryMark beginning;
  WorldEntries all = co_await context_.loop.answer(world_.save_entries(beginning));
  all.entries.erase("spawned");  // The store numbers the flows.
  Entries entries;
  for (auto& [name, save] : all.entries) entries.emplace_hint(entries.end(), name, saved_of(std::move(save)));
  co_return entries;
}

Task<Entries> Trial::entries_to_store(const Entries& stored) {
  Entries kept = co_await entries();
  keep_fixed_counters(stored, kept);
  Trial fresh(context_, story_, version_);
  const Entries defaults = co_await fresh.entries();
  for (const auto& [name, saved] : defaults) {
    if (const auto found = kept.find(name); found != kept.end() && found->second.json == saved.json) kept.erase(found);
  }
  co_return kept;
}

Task<ChosenSave> choose_save(Context& context, std::string story, const StoredFlow& flow, const StoryVersion& version) {
  ChosenSave chosen;
  if (flow.earlier && flow.save.author.version != version.number) {
    chosen.json = co_await context.catalog.readable(story, *flow.earlier, version);
    chosen.from_earlier =
        preview_load(version.story, chosen.json, {}, version.bundle.settings.policy()).losses().empty();
  }
  if (!chosen.from_earlier) chosen.json = co_await context.catalog.readable(story, flow.save, version);
  co_return chosen;
}

bool log_losses(const LoadResult& loaded, boost::json::object subject) {
  const std::vector<std::string> losses = loaded.losses();
  if (losses.empty()) return false;
  subject["losses"] = boost::json::value_from(losses);
  subject["adjustments"] = boost::json::value_from(loaded.adjustments());
  log(Level::Warning, "carried_over", subject);
  return true;
}

}  // namespace troupe::server
