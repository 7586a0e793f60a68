#include "actors/world_actor.hpp"

#include <algorithm>
#include <utility>

#include "actors/flow_actor.hpp"
#include "actors/load_coordinator.hpp"
#include "actors/registry_actor.hpp"
#include "actors/tick.hpp"
#include "core/entries.hpp"

namespace troupe::actors {

WorldActor::WorldActor(std::shared_ptr<WorldCore> core, const detail::Setup& setup)
    : Actor(64), core_(std::move(core)) {
  pipeline::start_world(*core_, setup, *this);
}

// Steps.

StepPtr WorldActor::write(StepPtr step) {
  WorldActor& self = *step->core().addresses.world();
  const auto serve = [&] {
    if (self.admit(*step)) step = self.run(std::move(step));
  };
  // Another writer's commit is soon over, and costs less to wait for than moving a long step's state to its core.
  if (visit_now(self, serve) || (step->is_long() && visit_soon(self, serve))) return step;
  send(self, Write{std::move(step)});
  return nullptr;
}

void WorldActor::receive(Write& write) {
  if (admit(*write.step)) return drive(std::move(write.step));
  const FlowPtr flow = write.step->flow_actor().shared_from_this();
  send(*flow, Conflict{{}, std::move(write.step)});
}

void WorldActor::receive(Resume& resume) { drive(std::move(resume.step)); }

bool WorldActor::is_current(const vm::Version& seen, const auto& cells) const {
  const vm::Version& newest = core_->version.own();
  return &seen == &newest || std::ranges::all_of(cells, [&](vm::Cell cell) { return newest.agrees(seen, cell); });
}

bool WorldActor::is_stale(ActorStep& step) const { return !is_current(*step.version, step.machine.view().reads()); }

bool WorldActor::admit(ActorStep& step) {
  const bool stale = is_stale(step);
  if (stale && step.deserves_second_try()) return false;
  detail::insist([&] { step.machine.take_world(world, stale); });
  return true;
}

StepPtr WorldActor::run(StepPtr step) {
  using Need = detail::Step::Need;
  const Need need = step->run();
  // A tick has the world to itself anyway, and a step that was parked is run only when its loop is there.
  const bool may_park = need == Need::Call && step->trip.tick == nullptr && step->trip.parked_for == story::none;
  if (may_park && step->calls_pinned() && step->rewind()) {
    set_busy(false);
    parked_.add(std::move(step));
    return nullptr;
  }
  set_busy(need != Need::Nothing);
  if (need == Need::Call) {
    RegistryActor::call(std::move(step));
    return nullptr;
  }
  if (need == Need::Yield) {
    yield(Lane::InFlight);
    send(*this, Resume{{}, std::move(step)});
    return nullptr;
  }
  commit(*step);
  return step;
}

void WorldActor::commit(ActorStep& step) {
  if (step.trip.tick != nullptr) step.trip.tick->note_commit(step);
  step.version = nullptr;  // It may be all that keeps the newest from being changed in place.
  pipeline::commit(step, *this);
  step.version = core_->version.share_own();
  if (step.trip.parked_for != story::none) parked_.note_finished(step);
}

void WorldActor::drive(StepPtr step) {
  step = run(std::move(step));
  if (!step) return;
  FlowActor& flow = step->flow_actor();
  if (step->trip.tick != nullptr) return send_now(flow, Resume{{}, std::move(step)});
  // The flow may be despawned as soon as it has the step, while the send is still under way.
  send(*flow.shared_from_this(), Resume{{}, std::move(step)});
}

// Steps that need a loop.

void WorldActor::on_loop(RegistryActor& here, bool is_waiting, const auto& work, const auto& instead) {
  bool needs_worker = true;
  if (borrow_for_loop(is_waiting)) {
    detail::contain_errors([&] { needs_worker = work() || has_message(); });
    give_back();
  } else {
    instead();
  }
  if (needs_worker) send(*this, Expect{here.pump()->expect()});
}

void WorldActor::run_parked(std::uint32_t registry) {
  RegistryActor& here = *core_->addresses.registry(registry);
  const auto ask_worker = [&] { return send(*this, RunParked{registry}), true; };
  on_loop(
      here, false, [&] { return busy() ? ask_worker() : drive_on_loop(take_parked(registry), here, false); },
      ask_worker);
}

void WorldActor::resume_on_loop(StepPtr step, RegistryActor& here) {
  const auto work = [&] {
    Tick* tick = step->trip.tick;
    bool left_to_worker = drive_on_loop(std::move(step), here, true);
    // The tick cannot end meanwhile, since its `FinishTick` is waiting for this actor.
    while (tick != nullptr && !busy() && here.pump()->has_time() && tick->has_next_in_order()) {
      StepPtr next = tick->next_in_order();
      admit(*next);
      left_to_worker = drive_on_loop(std::move(next), here, false);
    }
    return left_to_worker;
  };
  on_loop(here, true, work, [&] { send(*this, Resume{{}, std::move(step)}); });
}

bool WorldActor::drive_on_loop(StepPtr step, RegistryActor& here, bool served) {
  using Need = detail::Step::Need;
  const Need need = step->run_on_loop(here, served);
  set_busy(need != Need::Nothing || step->is_observed());
  if (!busy()) {
    commit(*step);
    const FlowPtr flow = step->flow_actor().shared_from_this();
    send(*flow, Resume{{}, std::move(step)});
    return false;
  }
  const bool pinned = need == Need::Call && step->calls_pinned();
  pinned ? RegistryActor::call(std::move(step)) : send(*this, Resume{{}, std::move(step)});
  return !pinned;
}

StepPtr WorldActor::take_parked(std::uint32_t registry) {
  StepPtr step = parked_.take(registry);
  step->machine.take_world(world, false);
  return step;
}

void WorldActor::receive(RunParked& run) { drive(take_parked(run.registry)); }

void WorldActor::receive(Expect& expect) {
  if (finishing_tick_) tick_expected_ = std::move(expect.expectation);
}

// Ticks.

void WorldActor::receive(StartTick& start) {
  wake_by(start.tick->now());
  Tick::start(std::move(start.tick));
}

void WorldActor::receive(FinishTick& finish) {
  constexpr int most_in_a_row = 16;
  finishing_tick_ = true;
  for (int steps = 0; steps < most_in_a_row && !busy(); ++steps) {
    finish.tick->send_ahead([this](ActorStep& kept) { return is_stale(kept); });
    tick_waits_ = finish.tick->next_is_ahead();
    if (tick_waits_) return;
    if (detail::release_kept_work != nullptr) detail::release_kept_work();
    StepPtr step = finish.tick->next_in_order();
    if (!step) {
      finishing_tick_ = false;
      return tick_expected_.reset();
    }
    admit(*step);
    drive(std::move(step));
  }
  send(*this, finish);
}

void WorldActor::receive(RanAhead& ran) {
  FinishTick finish{ran.step->trip.tick};
  finish.tick->take_back(std::move(ran.step));
  if (tick_waits_) receive(finish);
}

// The host's requests, and loads.

void WorldActor::receive(Set& set) {
  const detail::Setup& setup = *core_->admission.setup(set.pass);
  const pipeline::Writer writer{.flow = set.through ? &set.through->record : nullptr,
                                .stales_choices = set.choices == StaleChoices::Recheck};
  if (!set.through)
    return set.reply.answer(set.edit, error_from([&] { pipeline::set_world(*core_, setup, *this, set.edit, writer); }));
  std::exception_ptr error = error_from([&] { pipeline::set_world_for_flow(*core_, setup, *this, set.edit, writer); });
  send(*set.through,
       FlowActor::Written{{std::move(set.pass)}, {}, std::move(set.reply), std::move(set.edit), std::move(error)});
}

void WorldActor::receive(ReadEntries& read) {
  read.reply.with([&] {
    return detail::entries_since(read.since, core_->admission.setup(read.pass), core_->version.share_own(),
                                 core_->addresses.flows.last_id());
  });
}

void WorldActor::receive(Install& install) {
  install.plan->install_world(*this);
  send(*install.coordinator, LoadCoordinator::Done{std::move(install.plan)});
}

// Sleepers.

void WorldActor::receive(Await& await) {
  if (!is_current(*await.seen, await.cells)) return core_->wake(await.flow);
  for (const vm::Cell cell : await.cells) sleepers_.add(await.flow, cell);
  if (!await.time) return;
  sleepers_.add(await.flow, *await.time);
  if (!core_->lockstep) wake_by(core_->now());
}

void WorldActor::receive(Forget& forget) { sleepers_.remove(forget.flow); }

void WorldActor::receive(Alarm& /*alarm*/) {
  const Time now = core_->now();
  alarms_.forget_until(now);
  wake_by(now);
}

void WorldActor::receive(ClockMoved& /*moved*/) { wake_by(core_->now()); }

void WorldActor::wake_by(Time now) {
  sleepers_.reached(now, to_wake_);
  wake_listed();
  RuntimeCore& runtime = *core_->runtime;
  const std::optional<Time> next = sleepers_.next_time();
  if (!next || core_->lockstep || runtime.clock == ClockMode::Manual ||
      !detail::insist([&] { return alarms_.add(*next); }))
    return;
  detail::insist([&] {
    runtime.system.post_at(runtime.started + *next, core_->addresses.world(), any_message_for<WorldActor>(Alarm{}));
  });
}

void WorldActor::wake_listed() {
  for (const FlowId flow : to_wake_) core_->wake(flow);
  to_wake_.clear();
}

void WorldActor::receive(Quit& /*last*/) {
  world = {};
  sleepers_ = {};
  core_ = nullptr;
  quit();
}

// What an actor adds to the pipeline.

void WorldActor::publish(std::span<const vm::Change> changes) { core_->version.catch_up(world, changes); }

void WorldActor::publish_anew(const detail::Setup& setup, std::span<const vm::Change> changes) {
  if (!sleepers_.empty()) sleepers_ = {};
  vm::Version version(static_cast<std::uint32_t>(setup.rules.scopes.size()));
  version.catch_up(world, changes);
  core_->version.publish(std::move(version));
}

void WorldActor::wake_readers(std::span<const vm::Change> changes) {
  if (sleepers_.empty()) return;
  for (const vm::Change& change : changes) sleepers_.changed(change.cell, to_wake_);
  wake_listed();
}

}  // namespace troupe::actors
