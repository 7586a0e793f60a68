#include "core/pipeline.hpp"

#include <algorithm>
#include <new>
#include <utility>
#include <vector>

#include <troupe/timer.hpp>

#include "core/announce.hpp"
#include "core/host_calls.hpp"
#include "core/insist.hpp"
#include "core/loaded_state.hpp"
#include "story/builtins.hpp"

namespace troupe::detail::pipeline {
namespace {

using Changes = std::span<const vm::Change>;

/// Until some token has had a holder none is alive, so a step or a despawn can have none to report.
bool may_hold_resources(const Environment& environment) {
  return environment.roots && environment.roots->ever_rooted();
}

[[TROUPE_NOINLINE]] void report_roots(Environment& environment, FlowRecord& flow, bool collect) {
  if (!environment.roots) return;
  RootChange change = insist([&] { return flow.update_roots(); });
  if (collect || !change.empty()) environment.roots->report(std::move(change), collect);
}

/// There must be some changes. Returns the commit's place in the journal, which the caller must see filled.
[[TROUPE_NOINLINE]] JournalWriter::Place* commit_changes(Environment& environment, const Setup& setup,
                                                         WorldOwner& owner, Changes changes, const Writer& writer,
                                                         bool journaled) {
  // An offer that was up to date stays so through its own flow's writes.
  if (writer.flow != nullptr && writer.flow->state.offered_at >= owner.world.last_flow_write)
    writer.flow->state.offered_at = owner.world.sequence + 1;
  insist([&] { owner.world.commit(changes, writer.stales_choices); });
  JournalWriter::Place* place =
      journaled ? environment.journal.reserve_commit(setup, owner.world.sequence, changes) : nullptr;
  insist([&] { owner.publish(changes); });
  // Only now, or a step that began after a snapshot could still read a candidate from the version before.
  // What was gained is safe until then, since this request is in flight.
  if (environment.roots) {
    RootChange change = insist([&] { return RootChange::of(changes); });
    if (!change.empty()) environment.roots->report(std::move(change), false);
  }
  // Before the observers, so that what one asks of a sleeper comes after its waking, and a slow one delays none.
  owner.wake_readers(changes);
  environment.observers.notify(setup, changes, writer.id(), environment.holder());
  return place;
}

/// Follows up the host's change to a flow that is to be journaled.
void conclude_edit(Environment& environment, const Setup& setup, FlowOwner& flow, FlowEdit edit, Changes changes = {},
                   JournalWriter::Place* reserved = nullptr) {
  environment.journal.write_flow(environment, setup, flow.record, reserved);
  report_roots(environment, flow.record, edit == FlowEdit::Reset);
  environment.observers.notify(setup, changes, flow.record.id, environment.holder());
  flow.recheck_after(edit);
}

void restart(const Environment& environment, const Setup& setup, FlowRecord& flow, const SpawnOptions& options) {
  flow.restart(setup, options, story_seed(environment.seed + flow.state.answers, flow.id));
}

/// For a host that is showing the choices which a reload has changed. It has had the turn's lines already.
Event new_offer(Environment& environment, const Setup& setup, const FlowRecord& flow) {
  Turn turn = flow.last_turn(setup, environment.holder());
  turn.lines.clear();
  turn.warnings.clear();
  std::erase_if(turn.utterances, [](const Utterance& said) { return said.of == Utterance::Of::Line; });
  return {.what = std::move(turn)};
}

/// Whether anyone will ask which Local variables the step changed.
[[TROUPE_ALWAYS_INLINE]] inline bool local_changes_matter(const Step& step) {
  return !step.environment->observers.empty() || (step.is_call() && step.flow->record.has_conditions());
}

/// Most steps call no binding, and so never read the clock.
Caller caller_of(Step& step) {
  if (!step.options.now) step.options.now = step.environment->now();
  return {*step.setup, step.flow->record, step.machine, step.environment->holder(), *step.options.now};
}

void recheck_by(Step& step, Time time) { step.recheck = std::min(time, step.recheck.value_or(time)); }

[[TROUPE_NOINLINE]] void announce(Step& step) {
  TurnId next = step.flow->record.turn_id();
  ++next.number;
  const std::optional<Resolver> resolver =
      step.machine.status() == Status::Waiting ? step.flow->resolver_for(next) : std::nullopt;
  announce_calls(*step.environment, caller_of(step), resolver ? &*resolver : nullptr);
}

void emit(Step& step, Event event) {
  if (step.options.held_events != nullptr)
    return insist([&] { step.options.held_events->push_back(std::move(event)); });
  step.environment->emit(std::move(event));
}

[[TROUPE_NOINLINE]] void emit_turn(Step& step, const Turn& turn) {
  emit(step, insist([&] { return Event{.what = turn, .woke = step.options.waking}; }));
}

[[TROUPE_NOINLINE]] void emit_dead_handles(Step& step) {
  for (DeadHandleDeref& use : insist([&] { return dead_handles_of(step.machine, step.flow->record.id); }))
    emit(step, {.what = std::move(use)});
}

[[TROUPE_COLD, TROUPE_NOINLINE]] void fail_for_memory(Step& step) {
  insist([&] { step.machine.fail_for_memory(); });
}

vm::Stop run_machine(Step& step) {
  try {
    return step.machine.run();
  } catch (const std::bad_alloc&) {
    fail_for_memory(step);
    return vm::Stop::Finished;
  }
}

void park_and_journal(Step& step) {
  vm::Machine& machine = step.machine;

  // A binding that throws here still faults the step, so this comes before the flow is parked.
  if (!machine.effects().empty() || machine.status() == Status::Waiting) announce(step);
  if (const std::optional<Time> time = machine.awaited_time()) recheck_by(step, *time);
  if (local_changes_matter(step)) list_changes(step, Scope::Local);
  if (!step.has_world()) step.commit = machine.view().sequence();
  insist([&] { machine.commit(step.commit); });
  step.environment->journal.write_step(step);
}

void finish(Step& step) {
  Environment& environment = *step.environment;
  vm::Machine& machine = step.machine;
  FlowRecord& flow = step.flow->record;

  try {
    park_and_journal(step);
  } catch (const std::bad_alloc&) {
    environment.journal.release(step.journal_place);  // Or every later record would wait behind it.
    throw;
  }
  if (may_hold_resources(environment)) {
    const bool over = flow.state.status == Status::Ended || flow.state.status == Status::Faulted;
    report_roots(environment, flow, over && machine.woke() && !step.is_call());
  }
  environment.observers.notify(*step.setup, step.changes, flow.id, environment.holder());
  step.flow->recheck_after(step, !step.changes.empty());
  step.changes.clear();
  if (!machine.effects().empty() && environment.has_listener()) emit_dead_handles(step);
}

/// For a step that is over. One whose writes change nothing has only read, and takes its place at the version that it
/// saw. But in a tick a step's place must not depend on whether it buffered.
bool must_commit(Step& step) {
  const vm::ContextView& view = step.machine.view();
  if (!view.has_tried_writing() || view.has_world()) return false;
  return step.options.defers_actions || view.buffer_changes_version();
}

/// Whether a call may change what the flow's own guards were told. Starting a timer is known not to.
bool may_change_answers(const Step& step, std::span<ResourceStore* const> stores) {
  if (step.setup->rules.links[step.machine.called()] != vm::Link::Action) return false;
  return stores.size() != 1 || stores.front()->kind().kind_type != typeid(Timer) ||
         step.setup->routes[step.machine.called()].binding->name != "timer_start";
}

void note_own_changes(Step& step, ResourceStore& store) {
  for (const std::uint64_t id : store.activity().written) step.machine.note_own_change({store.kind_id(), id});
}

void wake_readers_and_clear(RegistryOwner& registry) {
  if (!registry.store->activity().written.empty()) registry.wake_readers();
  registry.store->end_activity();
}

}  // namespace

void begin(Step& step, Environment& environment, const Setup& setup, FlowOwner& flow, vm::Request&& request,
           const StepOptions& options) {
  step.environment = &environment;
  step.setup = &setup;
  step.flow = &flow;
  step.options = options;
  step.recheck.reset();
  step.journal_place = nullptr;
  step.changes.clear();
  const bool may_go_back = request.pace == Pace::Line || options.may_run_again;
  step.machine.begin(setup.rules, flow.record.state, std::move(request));
  if (options.buffers_writes) step.machine.view().buffer_writes();
  if (!may_go_back && !local_changes_matter(step)) step.machine.view().forgo_local_undo();
}

// This and `serve` run for each call of a binding, which costs a fifth more unless they are flattened.
[[TROUPE_FLATTEN]] Step::Need run(Step& step) {
  switch (run_machine(step)) {
  case vm::Stop::Finished: return must_commit(step) ? Step::Need::World : Step::Need::Nothing;
  case vm::Stop::Yielded: return Step::Need::Yield;
  case vm::Stop::NeedsWorld: return Step::Need::World;
  case vm::Stop::Calling: break;
  }
  if (step.options.defers_actions && step.setup->rules.links[step.machine.called()] == vm::Link::Action)
    return Step::Need::World;
  step.registry = registry_for(*step.setup, step.machine);
  return Step::Need::Call;
}

[[TROUPE_FLATTEN]] void serve(Step& step, std::span<RegistryOwner* const> registries) {
  boost::container::small_vector<ResourceStore*, 4> stores;
  for (const RegistryOwner* registry : registries) {
    if (registry->store) insist([&] { stores.push_back(registry->store.get()); });
  }
  const bool for_condition = step.machine.checking_condition();
  if (may_change_answers(step, {stores.data(), stores.size()})) step.machine.note_own_action();
  try {
    const std::optional<Time> changes_at = serve_call(caller_of(step), {stores.data(), stores.size()});
    if (changes_at && for_condition) recheck_by(step, *changes_at);
  } catch (const std::bad_alloc&) {
    fail_for_memory(step);
  }
  if (stores.empty()) return;
  if (!for_condition) step.environment->journal.write_activity(*step.environment, {stores.data(), stores.size()});
  for (RegistryOwner* registry : registries) {
    if (!for_condition) {
      note_own_changes(step, *registry->store);
      wake_readers_and_clear(*registry);
      continue;
    }
    // Noted with the read itself, so that no write can fall between the two. A condition wakes nobody, or it could wake
    // its own flow for ever.
    registry->note_reader(step);
    registry->store->end_activity();
  }
}

[[TROUPE_NOINLINE]] void list_changes(Step& step, Scope scope) {
  insist([&] {
    step.changes.clear();
    step.machine.view().add_changes(scope, step.changes);
  });
}

void commit(Step& step, WorldOwner& owner) {
  if (step.machine.view().wrote_to_world()) list_changes(step, Scope::World);
  if (!step.changes.empty()) {
    step.machine.note_own_changes(step.changes);
    step.journal_place =
        commit_changes(*step.environment, *step.setup, owner, step.changes, {&step.flow->record}, true);
    step.changes.clear();
  }
  step.commit = owner.world.sequence;
}

[[TROUPE_FLATTEN]] void finish_turn(Step& step, Turn& turn) {
  finish(step);
  const bool woke = step.machine.woke();
  const FlowRecord& flow = step.flow->record;
  if (woke || !step.options.waking)
    insist([&] { flow.fill_turn(turn, step.machine, *step.setup, flow.language, step.environment->holder()); });
  if (woke && step.environment->has_listener()) emit_turn(step, turn);
}

Turn finish_turn(Step& step) {
  Turn turn;
  finish_turn(step, turn);
  return turn;
}

CallResult finish_call(Step& step) {
  finish(step);
  return insist(
      [&] { return result_of(step.machine, *step.setup, step.flow->record.language, step.environment->holder()); });
}

void spawn(Environment& environment, const Setup& setup, FlowOwner& flow, const SpawnOptions& options) {
  restart(environment, setup, flow.record, options);
  report_roots(environment, flow.record, false);
}

void reset(Environment& environment, const Setup& setup, FlowOwner& flow, const SpawnOptions& options) {
  restart(environment, setup, flow.record, options);
  conclude_edit(environment, setup, flow, FlowEdit::Reset);
}

void watch(Environment& environment, const Setup& setup, FlowOwner& flow, const WakeCondition& wake) {
  flow.record.watch(setup, wake);
  conclude_edit(environment, setup, flow, FlowEdit::Watched);
}

bool unwatch(Environment& environment, const Setup& setup, FlowOwner& flow) {
  const bool had_one = std::exchange(flow.record.state.watch, nullptr) != nullptr;
  conclude_edit(environment, setup, flow, FlowEdit::Unwatched);
  return had_one;
}

void install(Environment& environment, const Setup& setup, FlowOwner& flow, vm::FlowState state, std::uint32_t era) {
  // A reload begins no era. The host has the call already, and its answer names this turn.
  const vm::FlowState& before = flow.record.state;
  const bool in_flight = era == flow.record.era && before.status == Status::Waiting && state.status == Status::Waiting;
  if (in_flight) {
    state.answers = before.answers;
    state.call_resumed = before.call_resumed;
  }
  const bool offer_changed = era == flow.record.era && before.status == Status::Choosing &&
                             (state.status != Status::Choosing || state.answers != before.answers);
  flow.record.state = std::move(state);
  flow.record.era = era;
  report_roots(environment, flow.record, false);
  flow.recheck_after(FlowEdit::Loaded);
  if (offer_changed && environment.has_listener())
    environment.emit(insist([&] { return new_offer(environment, setup, flow.record); }));
  if (in_flight || flow.record.state.status != Status::Waiting) return;
  // Whatever the host began for the call is lost with the process or the state that was replaced.
  Turn turn = insist([&] { return flow.record.last_turn(setup, environment.holder()); });
  if (environment.has_listener()) environment.emit(insist([&] { return Event{.what = turn}; }));
  flow.repeat_call(setup, *turn.call);
}

void despawn(Environment& environment, FlowOwner& flow) {
  flow.record.state = {};
  if (may_hold_resources(environment)) report_roots(environment, flow.record, true);
  flow.recheck_after(FlowEdit::Despawned);
}

void start_world(Environment& environment, const Setup& setup, WorldOwner& owner) {
  owner.publish_anew(setup, seed_world(setup, owner.world, environment.seed));
}

void set_world(Environment& environment, const Setup& setup, WorldOwner& owner, VariableEdit& edit,
               const Writer& writer) {
  for (const VariableEdit::Write& write : edit.writes) find_world_variable(setup, write.variable);
  set_world_for_flow(environment, setup, owner, edit, writer);
  environment.journal.release(edit.journal_place);
}

void replace_world(Environment& environment, const Setup& setup, WorldOwner& owner, const save::Loaded& loaded) {
  WorldSwap swap = insist([&] { return WorldSwap(setup.rules, owner.world, loaded); });
  owner.world = std::move(swap.world);
  insist([&] { owner.publish_anew(setup, swap.changes); });
  if (environment.roots) environment.roots->report(std::move(swap.roots), false);
}

void merge_into_world(Environment& environment, const Setup& setup, WorldOwner& owner, const save::Loaded& loaded) {
  RootChange carried = insist([&] { return replace_carried(owner.world, loaded.carried); });
  // What the world carries is in its version, even if no cell changes.
  insist([&] { owner.publish({}); });
  std::vector<vm::Change> changes;
  insist([&] { changes.reserve(loaded.world.size()); });
  for (const save::CellValue& entry : loaded.world) {
    changes.push_back({entry.cell, cell_value(setup.rules, owner.world.state, entry.cell), entry.value});
    insist([&] { store(setup.rules, owner.world.state, entry); });
  }
  if (!changes.empty()) commit_changes(environment, setup, owner, changes, {}, false);
  if (environment.roots && !carried.empty()) environment.roots->report(std::move(carried), false);
}

bool begin_set(const Setup& setup, const FlowOwner& flow, VariableEdit& edit) {
  edit.local = edit.work_out(setup, Scope::Local, flow.record.state.local);
  return edit.writes_to(setup, Scope::World);
}

void set_world_for_flow(Environment& environment, const Setup& setup, WorldOwner& owner, VariableEdit& edit,
                        const Writer& writer) {
  const VariableEdit::Changes changes = edit.work_out(setup, Scope::World, owner.world.state);
  if (changes.empty()) return;
  apply_changes(setup, owner.world.state, changes);
  if (writer.flow != nullptr && writer.flow->state.guards)
    writer.flow->state.guards->note_own_changes({changes.data(), changes.size()});
  edit.journal_place = commit_changes(environment, setup, owner, {changes.data(), changes.size()}, writer, true);
}

void finish_set(Environment& environment, const Setup& setup, FlowOwner& flow, VariableEdit& edit) {
  if (edit.local.empty()) return environment.journal.release(edit.journal_place);
  apply_changes(setup, flow.record.state.local, edit.local);
  conclude_edit(environment, setup, flow, FlowEdit::VariableSet, {edit.local.data(), edit.local.size()},
                edit.journal_place);
}

void settle(Environment& environment, RegistryOwner& registry) {
  environment.journal.write_activity(environment, *registry.store);
  wake_readers_and_clear(registry);
}

void sweep(Environment& environment, RegistryOwner& registry, std::span<const Token> unreachable,
           std::uint64_t snapshot) {
  visit(environment, registry, [&](ResourceStore& store) { store.sweep(unreachable, snapshot); });
}

void rebind(Environment& environment, RegistryOwner& registry, Rehydration& rehydration, bool journaled) {
  enter_host([&] { rehydration.rebind(*registry.store, environment.context()); });
  registry.store->mint_from(token_base(environment.entropy()));
  if (journaled) environment.journal.write_activity(environment, *registry.store);
  wake_readers_and_clear(registry);
}

}  // namespace troupe::detail::pipeline
