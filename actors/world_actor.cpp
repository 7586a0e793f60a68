#include "actors/world_actor.hpp"

#include <algorithm>

#include "actors/flow_actor.hpp"
#include "actors/registry_actor.hpp"
#include "actors/tick.hpp"

namespace troupe::actors {

WorldActor::WorldActor(std::shared_ptr<WorldCore> core) : Actor(64), core_(std::move(core)) {
  const detail::Setup& setup = *core_->setup;
  const vm::Version defaults(static_cast<std::uint32_t>(setup.rules.scopes.size()));
  version_ = std::make_shared<vm::Version>(defaults.after(state_, detail::seed_world(setup, state_, core_->seed)));
  core_->version.publish(version_);
}

StepPtr WorldActor::write(StepPtr step) {
  WorldActor& world = *step->errand.core->world;
  const bool served = visit_now(world, [&] {
    world.admit(*step);
    step = world.run(std::move(step));
  });
  if (served) return step;
  send(world, Write{std::move(step)});
  return nullptr;
}

void WorldActor::admit(Step& step) {
  const bool stale = step.version != version_ && !std::ranges::all_of(step.machine.view().reads(), [&](vm::Cell cell) {
                       return version_->agrees(*step.version, cell);
                     });
  step.machine.take_world(state_, stale);
}

void WorldActor::receive(Write& write) {
  admit(*write.step);
  drive(std::move(write.step));
}

void WorldActor::receive(Resume& resume) { drive(std::move(resume.step)); }

StepPtr WorldActor::run(StepPtr step) {
  const Step::Need need = step->run();
  set_busy(need != Step::Need::Nothing);
  if (need == Step::Need::Registry) {
    RegistryActor::call(std::move(step));
    return nullptr;
  }
  if (need == Step::Need::Breather) {
    yield(Lane::InFlight);
    send(*this, Resume{{}, std::move(step)});
    return nullptr;
  }
  const FlowId flow = step->errand.flow->id();
  step->machine.view().add_changes(Scope::World, changes_);
  step->errand.journal_place = commit(step->machine.request().kind != vm::Request::Kind::Call, flow, true);
  step->version = version_;
  return step;
}

void WorldActor::drive(StepPtr step) {
  step = run(std::move(step));
  if (!step) return;
  FlowActor& flow = *step->errand.flow;
  if (step->errand.tick != nullptr) return send_now(flow, Resume{{}, std::move(step)});
  // The flow may be despawned as soon as it has the step, while the send is still under way.
  send(*flow.shared_from_this(), Resume{{}, std::move(step)});
}

JournalQueue::Place* WorldActor::commit(bool stales_choices, std::optional<FlowId> flow, bool journaled) {
  if (changes_.empty()) return nullptr;
  state_.commit(changes_, stales_choices);
  last_writer_ = flow;
  JournalQueue::Place* place = journaled && core_->journal ? &journal_commit() : nullptr;
  version_ = std::make_shared<vm::Version>(version_->after(state_, changes_));
  core_->version.publish(version_);
  // Only now, or a step that began after the snapshot could still read a candidate from the version before.
  // What was gained is safe until then, since this request is in flight.
  if (core_->roots) {
    detail::RootChange change = detail::RootChange::of(changes_);
    if (!change.empty()) core_->roots->report(std::move(change), false);
  }
  if (!sleepers_.empty()) {
    for (const vm::Change& change : changes_) sleepers_.changed(change.cell, to_wake_);
    wake_listed();
  }
  core_->observers.notify(*core_->setup, changes_, flow, core_->holder());
  changes_.clear();
  return place;
}

void WorldActor::receive(Set& set) {
  const detail::Setup& setup = *core_->setup;
  Result<void> result = Reply<void>::attempt([&] {
    const Value value = std::move(set.value);
    if (auto change = write_variable(setup, state_.state, find_world_variable(setup, set.variable), value))
      changes_.push_back(std::move(*change));
    const std::optional<FlowId> flow = set.through ? std::optional(set.through->id()) : std::nullopt;
    if (JournalQueue::Place* place = commit(set.choices == StaleChoices::Recheck, flow, true))
      core_->journal->fill(*place);
  });
  if (set.through) send(*set.through, FlowActor::Written{});
  set.reply(std::move(result));
}

void WorldActor::receive(Await& await) {
  if (!std::ranges::all_of(await.cells, [&](vm::Cell cell) { return version_->agrees(*await.seen, cell); }))
    return core_->wake(await.flow);
  for (const vm::Cell cell : await.cells) sleepers_.add(await.flow, cell);
  if (!await.time) return;
  sleepers_.add(await.flow, *await.time);
  if (!core_->lockstep) wake_by(core_->runtime->now());
}

void WorldActor::receive(Forget& forget) { sleepers_.remove(forget.flow); }

void WorldActor::receive(Alarm& /*alarm*/) {
  const Time now = core_->runtime->now();
  if (alarm_ <= now) alarm_.reset();
  wake_by(now);
}

void WorldActor::receive(ClockMoved& /*moved*/) { wake_by(core_->runtime->now()); }

void WorldActor::wake_by(Time now) {
  sleepers_.reached(now, to_wake_);
  wake_listed();
  RuntimeCore& runtime = *core_->runtime;
  const std::optional<Time> next = sleepers_.next_time();
  if (!next || (alarm_ && *alarm_ <= *next) || core_->lockstep || runtime.clock == ClockMode::Manual) return;
  alarm_ = next;
  runtime.system.post_at(runtime.started + *next, core_->world, letter_for<WorldActor>(Alarm{}));
}

void WorldActor::wake_listed() {
  for (const FlowId flow : to_wake_) core_->wake(flow);
  to_wake_.clear();
}

void WorldActor::receive(StartTick& start) {
  wake_by(start.tick->now());
  Tick::start(std::move(start.tick));
}

void WorldActor::receive(FinishTick& finish) {
  constexpr int most_in_a_row = 16;
  for (int steps = 0; steps < most_in_a_row && !busy(); ++steps) {
    StepPtr step = finish.tick->next_in_order();
    if (!step) return;
    step->machine.take_world(state_, false);
    drive(std::move(step));
  }
  send(*this, finish);
}

void WorldActor::receive(Quit& /*last*/) {
  state_ = {};
  sleepers_ = {};
  core_ = nullptr;
  quit();
}

}  // namespace troupe::actors
