#include "actors/flow_actor.hpp"

#include <troupe/flow.hpp>

#include "actors/access.hpp"
#include "actors/registry_actor.hpp"
#include "actors/tick.hpp"
#include "actors/world_actor.hpp"

namespace troupe::actors {

using RequestKind = vm::Request::Kind;

FlowActor::FlowActor(std::shared_ptr<WorldCore> core, std::string key) : Actor(1), core_(std::move(core)) {
  record_.key = std::move(key);
}

void FlowActor::prepare(FlowId id, std::uint32_t era) {
  record_.id = id;
  era_ = record_.era = era;
  save_mark_.store(core_->save_mark, std::memory_order_relaxed);
}

void FlowActor::prepare(FlowId id, const detail::Setup& setup, const SpawnOptions& options) {
  prepare(id, core_->era);
  record_.restart(setup, options, detail::story_seed(core_->seed, id));
  report_roots(false);
}

std::string FlowActor::name() const {
  return "flow " + (key().empty() ? std::to_string(static_cast<std::uint64_t>(id())) : key());
}

void FlowActor::report_roots(bool collect) {
  if (!core_->roots) return;
  detail::RootChange change = record_.update_roots();
  if (collect || !change.empty()) core_->roots->report(std::move(change), collect);
}

void FlowActor::begin(Step& step, vm::Request request) {
  if (request.kind == RequestKind::Watch) {
    if (record_.state.status != Status::Sleeping) forget_waits();
  } else if (request.kind != RequestKind::Call) {
    forget_waits();
    if (record_.state.watch) checks_ |= HostCondition;
  }
  step.errand.core = core_.get();
  step.errand.flow = this;
  const vm::Rules& rules = core_->setup->rules;
  const bool may_go_back = request.pace == Pace::Line || rules.shares_state || core_->lockstep;
  const bool changes_matter = request.kind == RequestKind::Call || !core_->observers.empty();
  step.machine.begin(rules, record_.state, std::move(request));
  if (!may_go_back && !changes_matter) step.machine.view().forgo_local_journal();
  core_->version.refresh(step.version);
  step.machine.share_world(*step.version);
}

void FlowActor::drive(StepPtr step) {
  Step::Need need = step->run();
  if (need == Step::Need::World && step->errand.tick == nullptr) {
    set_busy(true);
    step = WorldActor::write(std::move(step));
    if (!step) return;
    need = Step::Need::Nothing;
  }
  set_busy(need != Step::Need::Nothing);
  yield(need == Step::Need::Nothing || need == Step::Need::Breather ? lane_.load(std::memory_order_relaxed)
                                                                    : Lane::InFlight);
  switch (need) {
  case Step::Need::Nothing: return finish(std::move(step));
  case Step::Need::Breather: return send(*this, Resume{{}, std::move(step)});
  case Step::Need::Registry: return RegistryActor::call(std::move(step));
  case Step::Need::World:
    known_to_registries_ |= step->errand.watching_registries;
    Tick& tick = *step->errand.tick;
    return tick.put_off(std::move(step));
  }
}

void FlowActor::receive(Resume& resume) { drive(std::move(resume.step)); }

void FlowActor::finish(StepPtr step) {
  vm::Machine& machine = step->machine;
  lane_.store(step->has_world() ? Lane::Writers : Lane::Readers, std::memory_order_relaxed);
  if (!core_->lockstep) core_->home.note_step(step->has_world() || step->errand.used_registry);
  if (!machine.effects().empty() || machine.status() == Status::Waiting) {
    TurnId next = record_.turn_id();
    ++next.number;
    const Resolver resolver(RuntimeAccess::flow(shared_from_this()), next);
    announce_calls(step->caller(), &resolver);
  }
  std::vector<vm::Change> changes;
  const RequestKind kind = machine.request().kind;
  if (!core_->observers.empty() || kind == RequestKind::Call) machine.view().add_changes(Scope::Local, changes);
  machine.commit(step->version->sequence);
  if (core_->journal) write_journal(step.get());

  const Status status = record_.state.status;
  const bool done =
      machine.woke() && kind != RequestKind::Call && (status == Status::Ended || status == Status::Faulted);
  if (core_->roots && core_->roots->ever_rooted()) report_roots(done);
  core_->observers.notify(*core_->setup, changes, id(), core_->holder());
  await_change(*step);
  if (kind == RequestKind::Call) {
    if (!changes.empty()) recheck_conditions();
  } else if (machine.woke() && record_.state.watch) {
    schedule_checks(HostCondition);
  } else if (checks_.load(std::memory_order_relaxed) != 0 ||
             (core_->lockstep && status == Status::Ready && machine.woke())) {
    schedule_checks(0);
  }
  answer(*step);
}

void FlowActor::answer(Step& step) {
  const vm::Machine& machine = step.machine;
  Step::Errand& errand = step.errand;
  std::vector<DeadHandleDeref> dead;
  if (!machine.effects().empty() && core_->has_listener()) dead = detail::dead_handles_of(machine, id());
  const bool is_call = machine.request().kind == RequestKind::Call;
  std::optional<Turn> turn;
  if (!is_call && (machine.woke() || errand.turn)) turn = record_.turn_of(machine, *core_->setup, core_->holder());
  if (errand.tick != nullptr) return errand.tick->finish(errand.slot, std::move(turn), std::move(dead), errand.waking);

  for (DeadHandleDeref& use : dead) core_->emit({.what = std::move(use)});
  if (is_call) return errand.result.with([&] { return result_of(machine, *core_->setup, core_->holder()); });
  if (!turn) return;
  if (machine.woke() && core_->has_listener()) core_->emit({.what = *turn, .woke = errand.waking});
  errand.turn(std::move(*turn));
}

void FlowActor::receive(LastTurn& request) { request.reply(record_.last_turn(*core_->setup, core_->holder())); }

void FlowActor::receive(Set& set) {
  const detail::Setup& setup = *core_->setup;
  const std::uint32_t global = setup.program().globals.find(set.variable);
  if (global != story::none && setup.rules.scopes[global] == Scope::World) {
    // The flow's later requests must see the write, so it waits for the world as it does for a step.
    set_busy(true);
    WorldActor::Set forwarded{{std::move(set.pass)}, std::move(set.reply), std::move(set.variable),
                              std::move(set.value),  StaleChoices::Keep,   shared_from_this()};
    return send(*core_->world, std::move(forwarded));
  }
  set.reply.with([&] {
    const Value value = std::move(set.value);
    const auto change =
        write_variable(setup, record_.state.local, detail::find_variable(setup.program(), set.variable), value);
    if (!change) return;
    if (core_->journal) write_journal(nullptr);
    report_roots(false);
    core_->observers.notify(setup, {&*change, 1}, id(), core_->holder());
    recheck_conditions();
  });
}

void FlowActor::receive(Written& /*written*/) { set_busy(false); }

void FlowActor::receive(Reset& reset) {
  reset.reply.with([&] {
    record_.restart(*core_->setup, SpawnOptions(std::move(reset.options)),
                    detail::story_seed(core_->seed + record_.state.answers, id()));
    if (core_->journal) write_journal(nullptr);
    report_roots(true);
    if (core_->lockstep || record_.state.watch) wake();
  });
}

void FlowActor::receive(Despawn& despawn) {
  core_->roster.remove(*this);
  record_.state = {};
  if (core_->roots && core_->roots->ever_rooted()) report_roots(true);
  forget_waits();
  despawn.reply(std::monostate{});
  quit();
}

void FlowActor::receive(Quit& /*last*/) {
  record_.state = {};
  quit();
}

}  // namespace troupe::actors
