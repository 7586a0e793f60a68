#include "actors/tick.hpp"

#include <algorithm>

#include "actors/collector_actor.hpp"
#include "actors/flow_actor.hpp"
#include "actors/world_actor.hpp"
#include "vm/prefetch.hpp"

namespace troupe::actors {
namespace {

/// A batch is small enough that the workers finish together, and that other worlds do not wait long for one.
constexpr std::size_t least_batches = 16;
constexpr std::size_t largest_batch = 64;

struct FlowOfMove {
  FlowId operator()(const Pick& pick) const { return pick.turn.flow; }
  FlowId operator()(const JumpMove& jump) const { return jump.flow; }
  FlowId operator()(const ResolveMove& answer) const { return answer.turn.flow; }
};

struct OrderOfMove {
  detail::Order operator()(const Pick& pick) const { return detail::ChooseOrder{pick}; }
  detail::Order operator()(const JumpMove& jump) const { return detail::JumpOrder{jump.knot, jump.arguments}; }
  detail::Order operator()(const ResolveMove& answer) const {
    return detail::AnswerOrder{answer.turn, vm::Request::Kind::Resolve, answer.result};
  }
};

}  // namespace

Tick::Tick(std::shared_ptr<WorldCore> core, std::vector<Move> moves, Pace pace, Reply<TickResult> reply)
    : core_(std::move(core)),
      moves_(std::move(moves)),
      pace_(pace),
      now_(core_->runtime->now()),
      follows_load_(core_->roster.refusing_spawns()),
      last_flow_(core_->roster.last_id()),
      reply_(std::move(reply)) {}

void Tick::take(Lease lease) {
  lease_ = std::move(lease);
  // The flows of a load that was asked for earlier did not exist then.
  if (follows_load_) last_flow_ = core_->roster.last_id();
}

Tick::Mishaps& Tick::Slot::note() {
  if (!mishaps) mishaps = std::make_unique<Mishaps>();
  return *mishaps;
}

void Tick::fill_slots() {
  const std::vector<FlowId> due = core_->roster.take_due(last_flow_);
  slots_.reserve(moves_.size() + due.size());
  for (Move& move : moves_) slots_.push_back({.id = std::visit(FlowOfMove{}, move), .move = &move});
  if (!std::ranges::is_sorted(slots_, {}, &Slot::id)) std::ranges::stable_sort(slots_, {}, &Slot::id);
  for (const FlowId id : due) slots_.push_back({.id = id});
  std::ranges::inplace_merge(slots_, slots_.begin() + std::ssize(moves_), {}, &Slot::id);
  core_->roster.find_each(slots_);

  std::optional<FlowId> previous;
  for (Slot& slot : slots_) {
    const bool repeated = std::exchange(previous, slot.id) == slot.id;
    if (repeated) slot.flow = nullptr;
    if (slot.flow != nullptr || slot.move == nullptr) continue;
    result_.refused.push_back({slot.id, repeated ? Error(ErrorCode::Stale, "the flow already has a move in this tick")
                                                 : Error(ErrorCode::Gone, "the flow has been despawned")});
  }
  std::erase_if(slots_, [](const Slot& slot) { return slot.flow == nullptr; });
  result_.turns.resize(slots_.size());
}

void Tick::start(std::unique_ptr<Tick> tick) {
  tick->fill_slots();
  Tick& self = *tick.release();
  self.running_ = self.slots_.size() + 1;
  self.batch_ = static_cast<std::uint32_t>(std::min(self.slots_.size() / least_batches + 1, largest_batch));
  for (std::uint32_t slot = 0; slot < self.slots_.size(); slot += self.batch_)
    send(*self.slots_[slot].flow, FlowActor::JoinTick{&self, slot}, Lane::Readers);
  self.arrive();
}

void Tick::invite_batch(std::uint32_t slot) {
  if (slot % batch_ != 0) return;
  const std::size_t end = std::min<std::size_t>(slot + batch_, slots_.size());
  while (++slot < end) {
    if (slot + 2 < end) vm::prefetch(slots_[slot + 2].flow, sizeof(FlowActor));
    if (slot + 1 < end) slots_[slot + 1].flow->warm_mailbox();
    send_now(*slots_[slot].flow, FlowActor::JoinTick{this, slot}, Lane::Readers);
  }
}

std::optional<detail::Order> Tick::order_for(std::uint32_t slot) const {
  const Move* move = slots_[slot].move;
  return move != nullptr ? std::optional(std::visit(OrderOfMove{}, *move)) : std::nullopt;
}

void Tick::refuse(std::uint32_t slot, const Error& error) { slots_[slot].note().refusal = error; }

void Tick::put_off(StepPtr step) {
  Slot& slot = slots_[step->errand.slot];
  slot.put_off = step->machine.abandon();
  slot.waking = step->errand.waking;
  step = nullptr;
  arrive();
}

void Tick::finish(std::uint32_t slot, std::optional<Turn> turn, std::vector<DeadHandleDeref> dead, bool woke) {
  slots_[slot].has_turn = turn.has_value();
  slots_[slot].waking = woke;
  if (turn) result_.turns[slot] = std::move(*turn);
  if (!dead.empty()) slots_[slot].note().dead = std::move(dead);
  arrive();
}

StepPtr Tick::next_in_order() {
  while (next_in_order_ < slots_.size()) {
    const std::uint32_t index = next_in_order_++;
    Slot& slot = slots_[index];
    if (!slot.put_off) continue;
    ++running_;
    return slot.flow->step_in({this, index}, std::move(*slot.put_off), slot.waking);
  }
  arrive();
  return nullptr;
}

void Tick::arrive() {
  if (--running_ > 0) return;
  if (std::exchange(in_order_, true)) return end(std::shared_ptr<Tick>(this));
  running_ = 1;
  send(*core_->world, WorldActor::FinishTick{this});
}

void Tick::end(std::shared_ptr<Tick> tick) {
  WorldCore& core = *tick->core_;
  TickResult& result = tick->result_;
  std::size_t turns = 0;
  for (std::size_t index = 0; index < tick->slots_.size(); ++index) {
    Slot& slot = tick->slots_[index];
    if (slot.mishaps) {
      if (slot.mishaps->refusal) result.refused.push_back({slot.id, *slot.mishaps->refusal});
      for (DeadHandleDeref& dead : slot.mishaps->dead) core.emit({.what = std::move(dead)});
    }
    if (!slot.has_turn) continue;
    if (core.has_listener()) core.emit({.what = result.turns[index], .woke = slot.waking});
    if (turns++ != index) result.turns[turns - 1] = std::move(result.turns[index]);
  }
  result.turns.resize(turns);
  std::ranges::stable_sort(result.refused, {}, &RefusedMove::flow);
  tick->slots_.clear();
  tick->moves_.clear();

  const auto answer = [tick] {
    tick->lease_ = nullptr;
    tick->reply_(std::move(tick->result_));
  };
  if (!core.collector) return answer();
  send(*core.collector, CollectorActor::Collect{answer, true});
}

// A flow's part in a tick.

void FlowActor::receive(JoinTick& join) {
  Tick& tick = *join.tick;
  tick.invite_batch(join.slot);
  record_.state.warm();
  std::optional<vm::Request> request;
  try {
    if (const auto order = tick.order_for(join.slot)) request = record_.request_for(*core_->setup, *order, tick.pace());
  } catch (const Error& error) {
    tick.refuse(join.slot, error);
  }
  bool waking = false;
  if (!request) {
    request = next_check();
    waking = request.has_value();
  }
  if (!request && record_.state.status == Status::Ready && !record_.state.watch) request.emplace();
  if (!request) return tick.finish(join.slot, std::nullopt, {}, false);

  request->pace = tick.pace();
  drive(step_in(join, std::move(*request), waking));
}

StepPtr FlowActor::step_in(JoinTick place, vm::Request request, bool waking) {
  StepPtr step = Step::make();
  step->errand.tick = place.tick;
  step->errand.slot = place.slot;
  step->errand.now = place.tick->now();
  step->errand.waking = waking;
  begin(*step, std::move(request));
  return step;
}

}  // namespace troupe::actors
