#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "actors/step.hpp"
#include "core/flow_record.hpp"

namespace troupe::actors {

/// Owns one flow: its place in the story and its Local state. It runs one step at a time, and its other
/// requests wait while that step is away.
class FlowActor final : public Actor, public std::enable_shared_from_this<FlowActor> {
public:
  /// A request that counts towards `Limits::flow_requests` until it is destroyed.
  struct Counted : Request {
    struct Release {
      void operator()(std::atomic<std::uint32_t>* count) const { count->fetch_sub(1, std::memory_order_relaxed); }
    };
    std::unique_ptr<std::atomic<std::uint32_t>, Release> count;
  };

  template <class T>
  struct Run : Counted {
    Reply<T> reply;
    detail::Order order;
    Pace pace;
  };
  template <class T>
  struct Read : Counted {
    Reply<T> reply;
    std::function<T(detail::StateReader&)> read;
  };
  struct LastTurn : Counted {
    Reply<Turn> reply;
  };
  struct Set : Counted {
    Reply<void> reply;
    std::string variable;
    Value value;
  };
  struct Sleep : Counted {
    Reply<void> reply;
    WakeCondition wake;
  };
  struct CancelSleep : Counted {
    Reply<bool> reply;
  };
  struct Reset : Counted {
    Reply<void> reply;
    SpawnOptions options;
  };
  struct Checkpoint : Counted {
    Reply<void> reply;
  };
  struct Despawn : Counted {
    Reply<void> reply;
  };
  struct SaveState : Counted {
    Reply<Save> reply;
    Recipes recipes;
  };
  struct LoadState : Counted {
    Reply<LoadResult> reply;
    std::string save;
    std::unique_ptr<LoadOptions> options;
  };
  /// Take this state from a load.
  struct Install : Interrupt {
    std::shared_ptr<LoadCoordinator> coordinator;
    std::unique_ptr<vm::FlowState> state;
    std::uint32_t era;
  };
  /// Any message makes a flow write itself for a save. This is for one that has no other.
  struct Prod : Interrupt {};
  /// Check the conditions that are marked for it.
  struct Wake : Request {};
  /// The world has made a write that the flow passed on to it, or the load that it waited for has failed.
  struct Written : Interrupt {};
  struct JoinTick {
    Tick* tick;
    std::uint32_t slot;
  };

  FlowActor(std::shared_ptr<WorldCore> core, std::string key);
  /// Before it is spawned. Throws if the options do not fit the story.
  void prepare(FlowId id, const detail::Setup& setup, const SpawnOptions& options);
  /// The same for a flow whose first message will be `Install`.
  void prepare(FlowId id, std::uint32_t era);

  // Any thread may call these.
  [[nodiscard]] std::string name() const override;
  [[nodiscard]] Home* home() const override { return core_->home.if_crowded(); }
  [[nodiscard]] FlowId id() const { return record_.id; }
  [[nodiscard]] const std::string& key() const { return record_.key; }
  [[nodiscard]] std::uint32_t era() const { return era_; }
  [[nodiscard]] WorldCore& core() const { return *core_; }
  /// Whether it has written itself for the save with this mark, or was spawned too late for it.
  [[nodiscard]] bool has_passed(std::uint32_t mark) const { return save_mark_.load(std::memory_order_relaxed) >= mark; }
  /// Has the flow check its conditions again: now, or in a lockstep world at the next tick.
  void wake() { schedule_checks(StoryCondition | HostCondition); }

  /// Sends a request, whose `reply` is made here. `self` is this actor.
  template <class T, class Message>
  static Future<T> ask(const FlowPtr& self, Message message) {
    Future<T> future;
    message.reply = Reply<T>(future);
    WorldCore& core = *self->core_;
    message.count.reset(&self->requests_);
    if (self->requests_.fetch_add(1, std::memory_order_relaxed) >= core.plan->limits.flow_requests) {
      refuse_request("flow_requests", message.reply);
    } else if (!is_overloaded(core, message.reply)) {
      core.submit(self, std::move(message), self->lane_.load(std::memory_order_relaxed));
    }
    return future;
  }

  /// For whoever has the flow's step.
  [[nodiscard]] const detail::FlowRecord& record() const { return record_; }
  /// Begins the flow's step in a tick. The world actor may call it for a flow that is busy with one that was put off.
  StepPtr step_in(JoinTick place, vm::Request request, bool waking);

  template <class T>
  void receive(Run<T>& run) {
    record_.state.warm();
    run.reply.warm();
    StepPtr step = Step::make();
    step->errand.pass = std::move(run.pass);
    try {
      begin(*step, record_.request_for(*core_->setup, run.order, run.pace));
    } catch (const Error&) {
      return run.reply(std::current_exception());
    }
    run.order = {};  // The pass keeps its handles alive from here.
    run.count = nullptr;
    if constexpr (std::same_as<T, Turn>)
      step->errand.turn = std::move(run.reply);
    else
      step->errand.result = std::move(run.reply);
    drive(std::move(step));
  }

  template <class T>
  void receive(Read<T>& read) {
    const VersionPtr version = core_->version.get();
    detail::StateReader reader(*core_->setup, &record_.state.local, *version, core_->holder());
    read.reply.with([&] { return read.read(reader); });
  }

  void before_message() {
    if (!has_passed(core_->save_mark.load(std::memory_order_acquire))) [[unlikely]]
      write_for_saves();
  }

  // These are defined with the save and load coordinators.
  void receive(SaveState& request);
  void receive(LoadState& request);
  void receive(Install& install);
  void receive(Prod& /*prod*/) {}

  void receive(LastTurn& request);
  void receive(Set& set);
  void receive(Written& written);
  void receive(Sleep& sleep);
  void receive(CancelSleep& cancel);
  void receive(Reset& reset);
  void receive(Checkpoint& request);
  void receive(Despawn& despawn);
  void receive(Wake& wake);
  void receive(JoinTick& join);
  void receive(Resume& resume);
  void receive(Quit& last);

private:
  /// The conditions that need checking.
  enum Check : std::uint8_t { StoryCondition = 1, HostCondition = 2 };

  void begin(Step& step, vm::Request request);
  void drive(StepPtr step);
  void finish(StepPtr step);
  void await_change(Step& step);
  void forget_waits();
  void answer(Step& step);

  void schedule_checks(std::uint8_t checks);
  /// After the flow's own state has changed.
  void recheck_conditions();
  std::optional<vm::Request> next_check();
  void report_roots(bool collect);
  /// After a step, or with none after a write by the host.
  void write_journal(Step* step);
  void write_for_saves();
  void announce_again();

  std::shared_ptr<WorldCore> core_;
  std::atomic<std::uint32_t> requests_{0};
  std::atomic<std::uint32_t> era_{0};  // The record's, for other threads.
  std::atomic<std::uint32_t> save_mark_{0};
  std::atomic<Lane> lane_{Lane::Readers};
  std::atomic<std::uint8_t> checks_{0};
  bool known_to_world_ = false;           // The world may have it among its sleepers…
  std::uint8_t known_to_registries_ = 0;  // …and so may those with these `registry_bit`s.
  detail::FlowRecord record_;
};

}  // namespace troupe::actors
