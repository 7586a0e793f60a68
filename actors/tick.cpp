#include "actors/tick.hpp"

#include <algorithm>

#include "actors/collector_actor.hpp"
#include "actors/flow_actor.hpp"
#include "actors/world_actor.hpp"

namespace troupe::actors {
namespace {

struct MoveReader {
  using Read = std::pair<FlowId, detail::Order>;

  Read operator()(const Pick& pick) const { return {pick.turn.flow, detail::ChooseOrder{pick}}; }
  Read operator()(JumpMove& jump) const {
    return {jump.flow, detail::JumpOrder{std::move(jump.knot), std::move(jump.arguments)}};
  }
  Read operator()(ResolveMove& answer) const {
    return {answer.turn.flow, detail::AnswerOrder{answer.turn, vm::Request::Kind::Resolve, std::move(answer.result)}};
  }
};

}  // namespace

Tick::Tick(std::shared_ptr<WorldCore> core, std::vector<Move> moves, Pace pace, Reply<TickResult> reply)
    : core_(std::move(core)),
      moves_(std::move(moves)),
      pace_(pace),
      now_(core_->runtime->now()),
      last_flow_(core_->roster.last_id()),
      reply_(std::move(reply)) {}

void Tick::fill_slots() {
  std::vector<std::pair<FlowId, std::optional<detail::Order>>> entries;
  entries.reserve(moves_.size());
  for (Move& move : moves_) entries.emplace_back(std::visit(MoveReader{}, move));
  for (const FlowId due : core_->roster.take_due(last_flow_)) entries.emplace_back(due, std::nullopt);
  const auto flow_of = [](const auto& entry) { return entry.first; };
  if (!std::ranges::is_sorted(entries, {}, flow_of)) std::ranges::stable_sort(entries, {}, flow_of);

  slots_.reserve(entries.size());
  std::optional<FlowId> previous;
  for (auto& [id, order] : entries) {
    const bool repeated = std::exchange(previous, id) == id;
    if (FlowPtr flow = repeated ? nullptr : core_->roster.find(id)) {
      slots_.push_back({.flow = std::move(flow), .order = std::move(order)});
    } else if (order && repeated) {
      result_.refused.push_back({id, Error(ErrorCode::Stale, "the flow already has a move in this tick")});
    } else if (order) {
      result_.refused.push_back({id, Error(ErrorCode::Gone, "the flow has been despawned")});
    }
  }
}

void Tick::start(std::unique_ptr<Tick> tick) {
  tick->fill_slots();
  Tick& self = *tick.release();
  self.running_ = self.slots_.size() + 1;
  for (std::uint32_t slot = 0; slot < self.slots_.size(); ++slot)
    send(*self.slots_[slot].flow, FlowActor::JoinTick{&self, slot}, Lane::Readers);
  self.arrive();
}

void Tick::pause(StepPtr step) {
  const std::uint32_t slot = step->errand.slot;
  slots_[slot].paused = std::move(step);
  arrive();
}

void Tick::finish(std::uint32_t slot, std::optional<Turn> turn, std::vector<DeadHandleDeref> dead, bool woke) {
  slots_[slot].turn = std::move(turn);
  slots_[slot].dead = std::move(dead);
  slots_[slot].woke = woke;
  arrive();
}

void Tick::arrive() {
  if (--running_ > 0) return;
  if (std::exchange(in_order_, true)) return end(std::shared_ptr<Tick>(this));
  running_ =
      static_cast<std::size_t>(std::ranges::count_if(slots_, [](const Slot& slot) { return slot.paused != nullptr; })) +
      1;
  for (Slot& slot : slots_) {
    if (slot.paused) send(*core_->world, WorldActor::Write{std::move(slot.paused)});
  }
  arrive();
}

void Tick::end(std::shared_ptr<Tick> tick) {
  WorldCore& core = *tick->core_;
  TickResult& result = tick->result_;
  result.turns.reserve(tick->slots_.size());
  for (Slot& slot : tick->slots_) {
    if (slot.refusal) result.refused.push_back({slot.flow->id(), *slot.refusal});
    for (DeadHandleDeref& dead : slot.dead) core.emit({.what = std::move(dead)});
    if (!slot.turn) continue;
    if (core.has_listener()) core.emit({.what = *slot.turn, .woke = slot.woke});
    result.turns.push_back(std::move(*slot.turn));
  }
  std::ranges::stable_sort(result.refused, {}, &RefusedMove::flow);
  tick->slots_.clear();

  const auto answer = [tick] {
    tick->lease_ = nullptr;
    tick->reply_(std::move(tick->result_));
  };
  if (!core.collector) return answer();
  send(*core.collector, CollectorActor::Collect{answer, true});
}

}  // namespace troupe::actors
