// How a flow sleeps on a condition, and checks it again.

#include "actors/flow_actor.hpp"
#include "actors/registry_actor.hpp"
#include "actors/world_actor.hpp"

namespace troupe::actors {

/// If the step found a condition false, has the world wake the flow when something that it read changes.
void FlowActor::await_change(Step& step) {
  known_to_registries_ |= step.errand.watching_registries;
  const bool waits = step.machine.status() == Status::Sleeping;
  if (!waits || (step.machine.awaited().empty() && !step.errand.recheck)) return;
  known_to_world_ = true;
  const vm::CellSet& cells = step.machine.awaited();
  send(*core_->world,
       WorldActor::Await{
           {}, id(), {cells.begin(), cells.end()}, step.version, step.errand.recheck, core_->gate.enter_anyway()});
}

/// So that it is not woken for what an earlier condition read. Any condition that remains must be checked again.
void FlowActor::forget_waits() {
  if (std::exchange(known_to_world_, false)) send(*core_->world, Forget{{}, id()});
  for (std::size_t index = 0; known_to_registries_ != 0 && index < core_->plan->kinds.size(); ++index) {
    if ((known_to_registries_ & registry_bit(index)) != 0) send(*core_->registries[index], Forget{{}, id()});
  }
  known_to_registries_ = 0;
}

void FlowActor::schedule_checks(std::uint8_t checks) {
  checks_ |= checks;
  if (core_->lockstep) return core_->roster.mark_due(id());
  core_->submit(shared_from_this(), Wake{}, Lane::Readers);
}

void FlowActor::recheck_conditions() {
  if (record_.state.status == Status::Sleeping || record_.state.watch) wake();
}

std::optional<vm::Request> FlowActor::next_check() {
  const auto take = [&](Check check) { return (checks_.fetch_and(static_cast<std::uint8_t>(~check)) & check) != 0; };
  const bool watched = record_.state.watch != nullptr;
  if (!watched) take(HostCondition);
  if (take(StoryCondition) && record_.state.status == Status::Sleeping) return vm::Request{};
  return watched && take(HostCondition) ? std::optional(vm::Request{.kind = vm::Request::Kind::Watch}) : std::nullopt;
}

void FlowActor::receive(Wake& wake) {
  std::optional<vm::Request> request = next_check();
  if (!request) return;
  StepPtr step = Step::make();
  step->errand.pass = std::move(wake.pass);
  step->errand.waking = true;
  begin(*step, std::move(*request));
  drive(std::move(step));
}

void FlowActor::receive(Sleep& sleep) {
  sleep.reply.with([&] {
    record_.watch(*core_->setup, WakeCondition(std::move(sleep.wake)));
    if (core_->journal) write_journal(nullptr);
    report_roots(false);
    schedule_checks(HostCondition);
  });
}

void FlowActor::receive(CancelSleep& cancel) {
  const bool had_one = std::exchange(record_.state.watch, nullptr) != nullptr;
  if (core_->journal) write_journal(nullptr);
  report_roots(false);
  if (core_->lockstep) schedule_checks(0);
  cancel.reply(had_one);
}

}  // namespace troupe::actors
