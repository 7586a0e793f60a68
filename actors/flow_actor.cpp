#include "actors/flow_actor.hpp"

#include <new>
#include <utility>

#include <troupe/detail/host_scope.hpp>
#include <troupe/flow.hpp>

#include "actors/access.hpp"
#include "actors/load_coordinator.hpp"
#include "actors/registry_actor.hpp"
#include "actors/save_coordinator.hpp"
#include "actors/tick.hpp"
#include "actors/world_actor.hpp"
#include "core/announce.hpp"
#include "core/host_calls.hpp"
#include "save/cues.hpp"

namespace troupe::actors {

FlowActor::FlowActor(std::shared_ptr<WorldCore> core, std::string key) : Actor(1), core_(std::move(core)) {
  record.key = std::move(key);
}

void FlowActor::prepare(FlowId id, std::uint32_t era) {
  record.id = id;
  era_ = record.era = era;
  save_mark_.store(core_->admission.saves.last_mark(), std::memory_order_relaxed);
}

void FlowActor::prepare(FlowId id, const detail::Setup& setup, const SpawnOptions& options) {
  prepare(id, core_->admission.era());
  pipeline::spawn(*core_, setup, *this, options);
}

std::string FlowActor::name() const {
  return "flow " + (key().empty() ? std::to_string(static_cast<std::uint64_t>(id())) : key());
}

void FlowActor::add_to(vm::Needs& needs) {
  prefetched_ = !busy();  // Or its state is with its step.
  if (prefetched_) record.state.add_to(needs);
}

// Steps.

template <class T>
void FlowActor::start(Run<T>& run, Reply<T> ActorStep::Trip::* reply) {
  StepPtr step = ActorStep::make();
  // If the thread's last step was this flow's, its state is in the cache already.
  if (!std::exchange(prefetched_, false) && step->flow != this) record.state.warm();
  vm::Request request;
  try {
    // An answer is not refused, since whoever gives it may have no way to try again.
    if (core_->backlog.full() && !std::holds_alternative<detail::AnswerOrder>(run.order))
      throw core_->backlog.full_error();
    request = record.request_for(setup(run), run.order, run.pace);
  } catch (...) {
    return run.reply(detail::current_error());
  }
  run.order = {};  // The pass keeps its handles alive from here.
  run.count = nullptr;
  step->trip.pass = std::move(run.pass);
  step->trip.*reply = std::move(run.reply);
  start(std::move(step), std::move(request), {.label = run.label});
}

void FlowActor::receive(Run<Turn>& run) { start(run, &ActorStep::Trip::turn); }
void FlowActor::receive(Run<CallResult>& run) { start(run, &ActorStep::Trip::result); }

void FlowActor::receive(Wake& wake) {
  if (wake.changed) waking_.note_change();
  if (core_->backlog.puts_off_waking(id())) return;
  std::optional<vm::Request> request = waking_.next_check(record.state);
  if (!request) return;
  StepPtr step = ActorStep::make();
  step->trip.pass = std::move(wake.pass);
  start(std::move(step), std::move(*request), {.waking = true});
}

void FlowActor::receive(JoinTick& join) {
  Tick& tick = *join.tick;
  tick.invite_batch(join.slot);
  record.state.warm();
  if (tick.is_woken(join.slot)) waking_.note_change();
  std::optional<vm::Request> request = tick.request_for(join.slot, record);
  bool waking = false;
  if (!request) {
    request = waking_.next_check(record.state);
    waking = request.has_value();
  }
  if (!request && record.state.status == Status::Ready && !record.state.watch) request.emplace();
  if (!request) return tick.finish(join.slot, nullptr);

  request->pace = tick.pace();
  start(tick.make_step(join.slot), std::move(*request), tick.options_for(join.slot, waking));
}

void FlowActor::receive(RunAhead& ahead) { drive(ahead.tick->begin_ahead(ahead.slot)); }

void FlowActor::receive(Resume& resume) { drive(std::move(resume.step)); }

void FlowActor::receive(Conflict& conflict) { try_again(std::move(conflict.step)); }

void FlowActor::try_again(StepPtr step) {
  // Giving the world actor back may have left it waiting for this thread.
  if (detail::release_kept_work != nullptr) detail::release_kept_work();
  step->begin_second_try();
  drive(std::move(step));
}

void FlowActor::start(StepPtr step, vm::Request&& request, detail::StepOptions options) {
  // A contended world's steps run one after another anyway, and a tick runs a short step again sooner than keep it.
  options.buffers_writes = step->trip.tick != nullptr ? takes_long_ && unbuffered_ticks_ == 0 : affinity() == nullptr;
  waking_.before_step(*this, request.kind);
  step->begin(*core_, *this, std::move(request), options);
  drive(std::move(step));
}

void FlowActor::drive(StepPtr step) {
  using Need = detail::Step::Need;
  Need need = step->run();
  if (step->trip.runs_ahead && need != Need::Yield)
    return send(*core_->addresses.world(), WorldActor::RanAhead{std::move(step)});
  if (need == Need::World && step->trip.tick == nullptr) {
    set_busy(true);
    step = WorldActor::write(std::move(step));
    if (!step) return;
    if (!step->has_world()) return try_again(std::move(step));
    need = Need::Nothing;
  }
  set_busy(need != Need::Nothing);
  yield(need == Need::Nothing || need == Need::Yield ? lane_.load(std::memory_order_relaxed) : Lane::InFlight);
  switch (need) {
  case Need::Nothing: return finish(*step);
  case Need::Yield: return send(*this, Resume{{}, std::move(step)});
  case Need::Call: return RegistryActor::call(std::move(step));
  case Need::World:
    Tick& tick = *step->trip.tick;
    // What a query answered may change when the actions of the flows before it run.
    if (step->machine.finished() && !step->machine.called_query() && step->is_long()) return tick.keep(std::move(step));
    waking_.after_abandoning(*this, *step);
    return tick.put_off(std::move(step));
  }
}

/// A step that was kept in vain is likely to be followed by others that would be.
void FlowActor::note_tick(const ActorStep& step) {
  constexpr std::uint8_t ticks_between_tries = 32;
  const bool in_vain = step.trip.was_kept && (step.trip.is_second_try || step.machine.ran_again());
  unbuffered_ticks_ = in_vain ? ticks_between_tries : static_cast<std::uint8_t>(std::max(unbuffered_ticks_ - 1, 0));
}

void FlowActor::finish(ActorStep& step) {
  ActorStep::Trip& trip = step.trip;
  lane_.store(step.has_world() ? Lane::Writers : Lane::Readers, std::memory_order_relaxed);
  takes_long_ = step.is_long();
  is_brief_.store(step.is_brief(), std::memory_order_relaxed);
  if (trip.tick != nullptr) note_tick(step);
  const bool waits_on_world = trip.is_second_try || (step.has_world() && (!takes_long_ || step.machine.ran_again()));
  if (!core_->lockstep) core_->affinity.note_step(waits_on_world || trip.used_registry);
  if (step.is_call()) return trip.result.with([&] { return pipeline::finish_call(step); });
  try {
    pipeline::finish_turn(step, step.answer.value());
    answer(step);
  } catch (const std::bad_alloc&) {  // The turn itself may be more than there will ever be room for.
    step.answer = Turn{};
    if (trip.tick != nullptr) return trip.tick->finish(trip.slot, nullptr);
    trip.turn(detail::current_error());
  }
}

void FlowActor::answer(ActorStep& step) {
  ActorStep::Trip& trip = step.trip;
  Turn& turn = step.answer.value();
  const bool woke = step.machine.woke();  // If not, `turn` may still be some earlier step's.
  if (trip.tick != nullptr) return trip.tick->finish(trip.slot, woke ? &turn : nullptr);
  if (woke && turn.status == Status::Faulted && !core_->hears_turns()) [[unlikely]]
    detail::insist([&] { trip.turn.note_failure(name() + " faulted, and nobody took its turn: " + turn.error); });
  trip.turn(std::move(step.answer));
}

// The host's other requests. What a request holds is moved out of it, so that its handles do not outlast the answer.

void FlowActor::receive(LastTurn& request) {
  request.reply.with([&] { return record.last_turn(setup(request), core_->holder()); });
}

void FlowActor::receive(SetLanguage& request) {
  request.reply.with([&] {
    record.set_language(setup(request), request.tag);
    return record.last_turn(setup(request), core_->holder());
  });
}

void FlowActor::receive(GetLanguage& request) {
  request.reply.with([&] { return record.language_tag(setup(request)); });
}

void FlowActor::receive(Set& set) {
  bool needs_world = false;
  std::exception_ptr error = error_from([&] { needs_world = pipeline::begin_set(setup(set), *this, set.edit); });
  if (!needs_world) return finish_set(set, set.reply, set.edit, std::move(error));
  // The flow's later requests must see the write, so it waits for the world as it does for a step.
  set_busy(true);
  send(
      *core_->addresses.world(),
      WorldActor::Set{
          {std::move(set.pass)}, std::move(set.reply), std::move(set.edit), StaleChoices::Recheck, shared_from_this()});
}

void FlowActor::receive(Written& written) {
  set_busy(false);
  finish_set(written, written.reply, written.edit, std::move(written.error));
}

void FlowActor::finish_set(const Request& request, EditReply& reply, detail::VariableEdit& edit,
                           std::exception_ptr error) {
  if (!error) error = error_from([&] { pipeline::finish_set(*core_, setup(request), *this, edit); });
  reply.answer(edit, error);
}

void FlowActor::receive(Sleep& sleep) {
  sleep.reply.with([&] { pipeline::watch(*core_, setup(sleep), *this, WakeCondition(std::move(sleep.wake))); });
}

void FlowActor::receive(CancelSleep& cancel) { cancel.reply(pipeline::unwatch(*core_, setup(cancel), *this)); }

void FlowActor::receive(Reset& reset) {
  reset.reply.with([&] { pipeline::reset(*core_, setup(reset), *this, SpawnOptions(std::move(reset.options))); });
}

void FlowActor::receive(Checkpoint& request) {
  core_->journal.write_flow(*core_, setup(request), record);
  request.reply(std::monostate{});
}

// Saves and loads.

void FlowActor::receive(SaveState& request) {
  std::vector<detail::Token> tokens;
  Callback<save::RecipeBook> finish;
  try {
    const save::Stage stage = stage_of(setup(request));
    save::Piece piece = save::write_flow(stage, {id(), key(), record.state});
    save::add_cues(piece, core_->outbox.cues(id()));
    request.pause = nullptr;
    if (piece.tokens.empty() || request.recipes == Recipes::Omit)
      return request.reply(save::finish(stage.identities, std::move(piece)));
    tokens = piece.tokens;
    const auto reply = std::make_shared<Reply<Save>>();
    finish = [&identities = stage.identities, piece = std::move(piece), reply](Result<save::RecipeBook> book) mutable {
      reply->with([&] { return save::finish(identities, std::move(piece), book.value()); });
    };
    *reply = std::move(request.reply);
  } catch (...) {
    return request.reply(detail::current_error());
  }
  SaveCoordinator::gather_recipes(core_, std::move(request.pass), tokens, std::move(finish));
}

void FlowActor::write_for_saves() {
  const PendingSaves::Due due =
      detail::insist([&] { return core_->admission.saves.after(save_mark_.load(std::memory_order_relaxed)); });
  save_mark_.store(due.last_mark, std::memory_order_relaxed);
  for (const PendingSave& save : due.saves) {
    const auto write = [&] {
      return save::write_flow_of_world(stage_of(*save.setup), {id(), key(), record.state}, save.last_flow_write);
    };
    send(*save.coordinator, SaveCoordinator::FlowWritten{id(), Reply<save::Piece>::attempt(write)});
  }
}

void FlowActor::receive(LoadState& request) {
  const auto reply = detail::insist([&] { return std::make_shared<Reply<LoadResult>>(std::move(request.reply)); });
  try {
    LoadCoordinator::Job job{
        .into = detail::LoadInto::Flow,
        .options = std::move(*request.options),
        .answer = [reply](Result<LoadResult> result, const FlowPtr& /*flow*/) { (*reply)(std::move(result)); },
        .flow = shared_from_this(),
        .pause = std::move(request.pause)};
    job.saves.push_back(std::move(request.save));
    LoadCoordinator::start(core_, std::move(job), std::move(request.pass));
    set_busy(true);
  } catch (...) {
    (*reply)(detail::current_error());
  }
}

void FlowActor::receive(Install& install) {
  set_busy(false);
  era_ = install.era;
  if (install.own_plan != nullptr) install.own_plan->restore_flow_cues(record, install.era);
  detail::contain_errors(
      [&] { pipeline::install(*core_, *install.setup, *this, std::move(*install.state), install.era); });
  send(*install.coordinator, LoadCoordinator::Done{});
}

// The end.

void FlowActor::receive(Despawn& despawn) {
  core_->addresses.flows.remove(*this);
  pipeline::despawn(*core_, *this);
  despawn.reply(std::monostate{});
  quit();
}

void FlowActor::receive(Quit& /*last*/) {
  record.state = {};
  quit();
}

// What an actor adds to the pipeline.

void FlowActor::recheck_after(detail::Step& step, bool changed_locals) {
  waking_.after_step(*this, static_cast<ActorStep&>(step), changed_locals);
}

void FlowActor::recheck_after(detail::FlowEdit edit) { waking_.after_edit(*this, edit); }

std::optional<Resolver> FlowActor::resolver_for(const TurnId& turn) {
  return Resolver(RuntimeAccess::flow(shared_from_this()), turn);
}

void FlowActor::repeat_call(const detail::Setup& setup, AsyncCall& call) {
  announce_again(*core_, setup, record, call, Resolver(RuntimeAccess::flow(shared_from_this()), call.turn, true));
}

}  // namespace troupe::actors
