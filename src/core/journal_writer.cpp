#include "core/journal_writer.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <troupe/detail/host_scope.hpp>

#include "core/environment.hpp"
#include "core/insist.hpp"
#include "core/loaded_state.hpp"
#include "core/recipes.hpp"
#include "core/reword.hpp"
#include "core/step.hpp"
#include "story/builtins.hpp"

namespace troupe::detail {
namespace {

Save journaled_save(const Setup& setup, const FlowRecord& flow) {
  const save::Stage stage = stage_of(setup);
  save::Piece piece = save::write_flow(stage, {flow.id, flow.key, flow.state});
  if (setup.plan->journal_places == JournalPlaces::Omit) piece.mentions.clear();
  return save::finish(stage.identities, std::move(piece));
}

void add_state(FlowChange& change, const Setup& setup, const FlowRecord& flow) {
  if (setup.languages() != nullptr) change.notes = lasting_notes(setup, flow.state);
  change.save = journaled_save(setup, flow);
  if (flow.state.status != Status::Choosing) return;
  const save::Identities& identities = stage_of(setup).identities;
  change.choice_ids.reserve(change.turn.choices.size());
  for (const vm::PendingChoice& pending : flow.state.choices) {
    if (!pending.shown()) continue;
    change.choice_ids.push_back(
        identities.line_ids()[identities.element(setup.program().choices[pending.site].body).id]);
  }
}

Awaited awaited_by(const Step& step) {
  const save::Stage stage = stage_of(*step.setup);
  Awaited awaited{.time = step.recheck};
  for (const vm::Cell cell : step.machine.awaited())
    awaited.entries.push_back(save::write_entry(stage, cell, vm::Value::integer(0)).first);
  std::ranges::sort(awaited.entries);
  return awaited;
}

FlowChange change_between_steps(const Setup& setup, const FlowRecord& flow) {
  FlowChange change{.key = flow.key, .turn = flow.source_turn(setup)};
  add_state(change, setup, flow);
  return change;
}

FlowChange change_by(const Step& step) {
  const FlowRecord& flow = step.flow->record;
  if (step.is_call()) return change_between_steps(*step.setup, flow);
  FlowChange change{.key = flow.key,
                    .turn = flow.source_turn_of(step.machine, *step.setup),
                    .waking = step.options.waking,
                    .label = step.options.label};
  if (step.machine.woke()) add_state(change, *step.setup, flow);
  if (step.machine.awaits()) change.awaited = awaited_by(step);
  return change;
}

/// Returns whether the store's activity wrote anything.
bool add_activity(JournalRecord& record, const Environment& world, ResourceStore& store) {
  const KindId kind = kind_id(store.kind().name);
  std::vector<Token> written;
  for (const std::uint64_t id : store.activity().written) {
    if (id != ResourceStore::population) written.push_back({kind, id});
  }
  if (written.empty()) return false;
  save::sort_distinct(written);
  save::RecipeBook book = recipes_in(store, world.context(), &written);
  for (save::SavedRecipe& recipe : book.recipes)
    record.recipes.push_back({HandleAccess::make(recipe.token), std::move(recipe.key)});
  for (const Token& token : written) {
    if (!store.contains(token.id)) record.dropped.push_back(HandleAccess::make(token));
  }
  return true;
}

}  // namespace

JournalWriter::Place& JournalWriter::reserve(JournalRecord record) {
  std::list<Place> added;
  Place& place = *insist([&] { return &added.emplace_back(); });
  place.record = std::move(record);
  const std::scoped_lock lock(mutex_);
  places_.splice(places_.end(), added);
  return place;
}

[[TROUPE_NOINLINE]] void JournalWriter::release(Place* place) {
  if (place == nullptr) return;
  std::vector<std::function<void()>> passed;
  std::unique_lock lock(mutex_);
  place->filled = true;
  for (; !places_.empty() && places_.front().filled; places_.pop_front()) {
    Place& first = places_.front();
    if (first.barrier) {
      insist([&] { passed.push_back(std::move(first.barrier)); });
    } else {
      call_host([&] { journal_(std::move(first.record)); });
    }
  }
  lock.unlock();
  for (const auto& barrier : passed) barrier();
}

JournalWriter::Place& JournalWriter::place_commit(const Setup& setup, std::uint64_t commit,
                                                  std::span<const vm::Change> changes) {
  return reserve(insist([&] {
    const save::Stage stage = stage_of(setup);
    JournalRecord record{.commit = commit};
    for (const vm::Change& change : changes) record.entries.insert(save::write_entry(stage, change.cell, change.after));
    return record;
  }));
}

[[TROUPE_NOINLINE]] void JournalWriter::write(const Step& step) {
  FlowChange change = insist([&] { return change_by(step); });
  if (step.journal_place == nullptr) return write(JournalRecord{.commit = step.commit, .flow = std::move(change)});
  step.journal_place->record.flow = std::move(change);
  release(step.journal_place);
}

void JournalWriter::write_flow(const Environment& world, const Setup& setup, const FlowRecord& flow, Place* reserved) {
  if (!wanted_) return;
  FlowChange change = insist([&] { return change_between_steps(setup, flow); });
  if (reserved == nullptr) return write(JournalRecord{.commit = world.last_commit(), .flow = std::move(change)});
  reserved->record.flow = std::move(change);
  release(reserved);
}

// Its caller is flattened, which would take in all that makes a recipe.
[[TROUPE_NOINLINE]] void JournalWriter::write(const Environment& world, std::span<ResourceStore* const> stores) {
  // The resources have changed already, so the record cannot be left out.
  release(insist([&]() -> Place* {
    JournalRecord record;
    bool wrote = false;
    for (ResourceStore* store : stores) wrote |= add_activity(record, world, *store);
    if (!wrote) return nullptr;
    record.commit = world.last_commit();
    return &reserve(std::move(record));
  }));
}

void JournalWriter::when_written(std::function<void()> done) {
  Place& place = reserve({});
  place.barrier = std::move(done);
  release(&place);
}

}  // namespace troupe::detail
