#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <troupe/world.hpp>

#include "actors/alarms.hpp"
#include "actors/edit_reply.hpp"
#include "actors/parked_steps.hpp"
#include "actors/pump.hpp"
#include "actors/sleepers.hpp"
#include "actors/step.hpp"
#include "core/load_plan.hpp"

namespace troupe::actors {

class LoadCoordinator;

/// Owns a world's state. It finishes each step that writes, one at a time, and publishes the version
/// that results. Steps that only read never come here.
///
/// A pinned call may have to wait for the next frame, and the world must not. So a step that reaches one is undone and
/// *parked*. When its loop is pumped, that thread borrows this actor and runs the step. Only what would enter unpinned
/// code of the host's goes back to a worker.
class WorldActor final : public Actor, private detail::WorldOwner {
public:
  /// A step that has reached its first World write.
  struct Write {
    StepPtr step;
  };
  struct Set : Request {
    EditReply reply;
    detail::VariableEdit edit;
    StaleChoices choices;
    FlowPtr through;  ///< The flow that passed it on and gets it back, if any.
  };
  /// A read waits its turn here, so that it sees the writes requested before it.
  template <class T>
  struct Read : Request {
    Reply<T> reply;
    std::function<T(detail::StateReader&)> read;
  };
  struct ReadEntries : Request {
    Reply<WorldEntries> reply;
    EntryMark since;
  };
  /// Wake this flow when one of these cells is not as it was in `seen`, or at `time`.
  struct Await : Interrupt {
    FlowId flow;
    std::vector<vm::Cell> cells;
    VersionPtr seen;
    std::optional<Time> time;
    Pass pass;
  };
  /// The steady clock has reached the time that was asked for.
  struct Alarm : Interrupt {};
  struct ClockMoved : Request, Interrupt {};
  /// Take a load's World cells: in place of the whole state, or as one more commit.
  struct Install {
    std::shared_ptr<LoadCoordinator> coordinator;
    std::unique_ptr<detail::LoadPlan> plan;  ///< It goes back in the answer.
  };
  struct StartTick {
    std::unique_ptr<Tick> tick;
  };
  /// Run the steps that a tick has put off.
  struct FinishTick {
    Tick* tick;
  };
  /// A tick's step has gone as far as it can before its turn.
  struct RanAhead {
    StepPtr step;
  };
  /// The loop of this registry is being pumped, and could not borrow the actor.
  struct RunParked {
    std::uint32_t registry;
  };
  /// It keeps a loop waiting until the actor has done what it had before this.
  struct Expect {
    detail::Pump::Expectation expectation;
  };

  WorldActor(std::shared_ptr<WorldCore> core, const detail::Setup& setup);

  /// Has the world finish a step, or turn it down for a second try. It gives the step back if that could be done at
  /// once, and otherwise sends it.
  static StepPtr write(StepPtr step);

  // From a handler of a pinned registry.
  void run_parked(std::uint32_t registry);
  /// For a step that has the world, and whose call `here` has served.
  void resume_on_loop(StepPtr step, RegistryActor& here);

  [[nodiscard]] std::string name() const override { return "world"; }
  [[nodiscard]] Affinity* affinity() const override { return core_->affinity.if_contended(); }

  template <class T>
  void receive(Read<T>& read) {
    read.reply.with([&] {
      detail::StateReader reader(*core_->admission.setup(read.pass), nullptr, world, core_->holder());
      return read.read(reader);
    });
  }

  void receive(Write& write);
  void receive(Resume& resume);
  void receive(RunParked& run);
  void receive(Expect& expect);
  void receive(StartTick& start);
  void receive(FinishTick& finish);
  void receive(RanAhead& ran);
  void receive(Set& set);
  void receive(ReadEntries& read);
  void receive(Install& install);
  void receive(Await& await);
  void receive(Forget& forget);
  void receive(Alarm& alarm);
  void receive(ClockMoved& moved);
  void receive(Quit& last);

private:
  void publish(std::span<const vm::Change> changes) override;
  void publish_anew(const detail::Setup& setup, std::span<const vm::Change> changes) override;
  void wake_readers(std::span<const vm::Change> changes) override;

  /// Whether those cells hold what they did in a version.
  [[nodiscard]] bool is_current(const vm::Version& seen, const auto& cells) const;
  [[nodiscard]] bool is_stale(ActorStep& step) const;
  /// Gives the step the world, unless it conflicts and deserves a second try.
  bool admit(ActorStep& step);
  /// Gives the step back if it has committed, and otherwise has it return in a message.
  StepPtr run(StepPtr step);
  void drive(StepPtr step);
  void commit(ActorStep& step);
  StepPtr take_parked(std::uint32_t registry);
  /// Returns true if it has left the step to a worker.
  bool drive_on_loop(StepPtr step, RegistryActor& here, bool served);
  /// Borrows the actor for `work`, which returns as `drive_on_loop` does; or else calls `instead`.
  void on_loop(RegistryActor& here, bool is_waiting, const auto& work, const auto& instead);
  void wake_by(Time now);
  void wake_listed();

  std::shared_ptr<WorldCore> core_;
  ParkedSteps parked_;
  bool finishing_tick_ = false;
  bool tick_waits_ = false;                  // For a step that runs ahead, so no `FinishTick` is on its way.
  detail::Pump::Expectation tick_expected_;  // Kept until then, since any step of the tick may need the loop.
  Sleepers sleepers_;
  std::vector<FlowId> to_wake_;
  Alarms alarms_;
};

}  // namespace troupe::actors
