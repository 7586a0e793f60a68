#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>

#include "actors/edit_reply.hpp"
#include "actors/kept_request.hpp"
#include "actors/step.hpp"
#include "actors/waking.hpp"
#include "core/load_plan.hpp"
#include "core/owners.hpp"

namespace troupe::actors {

class LoadCoordinator;

/// Owns one flow: its place in the story and its Local state. It runs one step at a time, and its other
/// requests wait while that step is away.
class FlowActor final : public Actor, public std::enable_shared_from_this<FlowActor>, public detail::FlowOwner {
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
    std::optional<Pace> pace;
    std::uint64_t label;
  };
  template <class T>
  struct Read : Counted {
    Reply<T> reply;
    std::function<T(detail::StateReader&)> read;
  };
  struct LastTurn : Counted {
    Reply<Turn> reply;
  };
  struct SetLanguage : Counted {
    Reply<Turn> reply;
    std::string tag;
  };
  struct GetLanguage : Counted {
    Reply<std::string> reply;
  };
  struct Set : Counted {
    EditReply reply;
    detail::VariableEdit edit;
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
    detail::Outbox::Pause pause = {};
  };
  struct LoadState : Counted {
    Reply<LoadResult> reply;
    std::string save;
    std::unique_ptr<LoadOptions> options;
    detail::Outbox::Pause pause = {};
  };
  /// Take this state from a load.
  struct Install : Interrupt {
    std::shared_ptr<LoadCoordinator> coordinator;
    const detail::Setup* setup;  ///< The coordinator keeps it alive.
    std::unique_ptr<vm::FlowState> state;
    std::uint32_t era;
    detail::LoadPlan* own_plan = nullptr;  ///< For a load of this flow alone. The coordinator waits meanwhile.
  };
  /// The load that the flow waited for has changed nothing.
  struct LoadFailed : Interrupt {};
  /// Any message makes a flow write itself for a save. This is for one that has no other.
  struct WriteForSave : Interrupt {};
  /// Make the checks that are due.
  struct Wake : Request {
    bool changed = false;  ///< Something that a condition read has.
  };
  /// The world has made its part of a write that the flow passed on to it, or has refused it.
  struct Written : Request, Interrupt {
    EditReply reply;
    detail::VariableEdit edit;
    std::exception_ptr error;
  };
  struct JoinTick {
    Tick* tick;
    std::uint32_t slot;
  };
  /// Run the step that waits for its turn in a tick.
  struct RunAhead : Interrupt {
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
  [[nodiscard]] Affinity* affinity() const override { return core_->affinity.if_contended(); }
  [[nodiscard]] FlowId id() const { return record.id; }
  [[nodiscard]] const std::string& key() const { return record.key; }
  [[nodiscard]] std::uint32_t era() const { return era_; }
  [[nodiscard]] WorldCore& core() const { return *core_; }
  /// Whether it has written itself for the save with this mark, or was spawned too late for it.
  [[nodiscard]] bool has_passed(std::uint32_t mark) const { return save_mark_.load(std::memory_order_relaxed) >= mark; }

  /// Sends a request, whose `reply` is made here. `self` is this actor.
  template <class T, class Message>
  static Future<T> ask(const FlowPtr& self, Message&& message) {
    Future<T> future;
    message.reply = Reply<T>(future);
    const Asking asking(future, std::is_same_v<Message, Run<Turn>> && self->is_brief_.load(std::memory_order_relaxed));
    WorldCore& core = *self->core_;
    if constexpr (requires { message.pause; }) message.pause = core.outbox.pause();
    message.count.reset(&self->requests_);
    const std::uint32_t unanswered = self->requests_.fetch_add(1, std::memory_order_relaxed);
    constexpr bool limited = !std::is_same_v<Message, Despawn>;  // A flooded flow can always be got rid of.
    if (limited && unanswered >= core.plan->limits.flow_requests) {
      core.admission.refuse_past("flow_requests", message.reply);
    } else if (!limited || !core.admission.refuses(message.reply)) {
      core.admission.submit(self, std::forward<Message>(message), self->lane_.load(std::memory_order_relaxed));
    }
    return future;
  }

  void add_to(vm::Needs& needs) override;
  void before_message() {
    if (!has_passed(core_->admission.saves.last_mark())) [[unlikely]]
      write_for_saves();
  }

  void receive(Run<Turn>& run);
  void receive(Run<CallResult>& run);
  void receive(Wake& wake);
  void receive(JoinTick& join);
  void receive(RunAhead& ahead);
  void receive(Resume& resume);
  void receive(Conflict& conflict);
  template <class T>
  void receive(Read<T>& read) {
    const VersionPtr version = core_->version.get();
    read.reply.with([&] {
      detail::StateReader reader(setup(read), &record.state.local, *version, core_->holder());
      return read.read(reader);
    });
  }
  void receive(LastTurn& request);
  void receive(SetLanguage& request);
  void receive(GetLanguage& request);
  void receive(Set& set);
  void receive(Written& written);
  void receive(Sleep& sleep);
  void receive(CancelSleep& cancel);
  void receive(Reset& reset);
  void receive(Checkpoint& request);
  void receive(SaveState& request);
  void receive(WriteForSave& /*request*/) {}
  void receive(LoadState& request);
  void receive(Install& install);
  void receive(LoadFailed& /*failed*/) { set_busy(false); }
  void receive(Despawn& despawn);
  void receive(Quit& last);

private:
  void recheck_after(detail::Step& step, bool changed_locals) override;
  void recheck_after(detail::FlowEdit edit) override;
  std::optional<Resolver> resolver_for(const TurnId& turn) override;
  void repeat_call(const detail::Setup& setup, AsyncCall& call) override;

  [[nodiscard]] const detail::Setup& setup(const Request& request) const {
    return *core_->admission.setup(request.pass);
  }
  template <class T>
  void start(Run<T>& run, Reply<T> ActorStep::Trip::* reply);
  void start(StepPtr step, vm::Request&& request, detail::StepOptions options);
  void drive(StepPtr step);
  void try_again(StepPtr step);
  void note_tick(const ActorStep& step);
  void finish(ActorStep& step);
  void answer(ActorStep& step);
  void finish_set(const Request& request, EditReply& reply, detail::VariableEdit& edit, std::exception_ptr error);
  void write_for_saves();

  std::shared_ptr<WorldCore> core_;
  std::atomic<std::uint32_t> requests_{0};  // Unanswered. Those who send them count them.
  // Only the actor writes these four, and any thread reads them.
  std::atomic<std::uint32_t> era_{0};
  std::atomic<std::uint32_t> save_mark_{0};
  std::atomic<Lane> lane_{Lane::Readers};
  std::atomic<bool> is_brief_{false};  // Its last step was.
  bool prefetched_ = false;            // The job that it is running brought its state into the cache.
  bool takes_long_ = false;            // Its last step did.
  std::uint8_t unbuffered_ticks_ = 0;  // How many more of its ticks' steps are to stop at their first World write.
  Waking waking_;
};

}  // namespace troupe::actors
