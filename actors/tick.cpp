#include "actors/tick.hpp"

#include <algorithm>
#include <string>

#include <fmt/core.h>

#include "actors/collector_actor.hpp"
#include "actors/flow_actor.hpp"
#include "actors/world_actor.hpp"
#include "core/insist.hpp"
#include "vm/prefetch.hpp"

namespace troupe::actors {
namespace {

/// A batch is small enough that the workers finish together, and that other worlds do not wait long for one.
constexpr std::size_t least_batches = 16;
constexpr std::size_t largest_batch = 64;

struct FlowOfMove {
  FlowId operator()(const Pick& pick) const { return pick.turn.flow; }
  FlowId operator()(const JumpMove& jump) const { return jump.flow; }
  FlowId operator()(const InterruptMove& move) const { return move.flow; }
  FlowId operator()(const ResolveMove& answer) const { return answer.turn.flow; }
};

struct OrderOfMove {
  detail::Order operator()(const Pick& pick) const { return detail::ChooseOrder{pick}; }
  detail::Order operator()(const JumpMove& jump) const { return detail::JumpOrder{jump.knot, jump.arguments}; }
  detail::Order operator()(const InterruptMove& move) const {
    return detail::InterruptOrder{move.knot, move.arguments};
  }
  detail::Order operator()(const ResolveMove& answer) const {
    return detail::AnswerOrder{answer.turn, vm::Request::Kind::Resolve, answer.result};
  }
};

}  // namespace

Tick::Tick(std::shared_ptr<WorldCore> core, std::vector<Move> moves, Pace pace, Reply<TickResult> reply)
    : core_(std::move(core)),
      moves_(std::move(moves)),
      pace_(pace),
      now_(core_->now()),
      follows_load_(core_->addresses.flows.refusing_spawns()),
      last_flow_(core_->addresses.flows.last_id()),
      reply_(std::move(reply)) {}

void Tick::take(Lease lease) {
  lease_ = std::move(lease);
  // The flows of a load that was asked for earlier did not exist then.
  if (follows_load_) last_flow_ = core_->addresses.flows.last_id();
}

void Tick::fill_slots(const std::vector<FlowTable::Due>& due) {
  slots_.reserve(moves_.size() + due.size());
  for (Move& move : moves_) slots_.push_back({.id = std::visit(FlowOfMove{}, move), .move = &move});
  if (!std::ranges::is_sorted(slots_, {}, &Slot::id)) std::ranges::stable_sort(slots_, {}, &Slot::id);
  for (const auto& [id, woken] : due) slots_.push_back({.id = id, .woken = woken});
  std::ranges::inplace_merge(slots_, slots_.begin() + std::ssize(moves_), {}, &Slot::id);
  core_->addresses.flows.find_each(lease(), slots_);

  Slot* first_of_flow = nullptr;
  for (Slot& slot : slots_) {
    const bool repeated = first_of_flow != nullptr && first_of_flow->id == slot.id;
    if (repeated) {
      first_of_flow->woken |= slot.woken;
      slot.flow = nullptr;
    } else {
      first_of_flow = &slot;
    }
    if (slot.flow != nullptr || slot.move == nullptr) continue;
    result_.refused.push_back({slot.id, repeated ? Error(ErrorCode::Stale, "the flow already has a move in this tick")
                                                 : Error(ErrorCode::Gone, "the flow has been despawned")});
  }
  std::erase_if(slots_, [](const Slot& slot) { return slot.flow == nullptr; });
  result_.turns.resize(slots_.size());
}

void Tick::prepare() {
  if (core_->backlog.full()) throw core_->backlog.full_error();
  FlowTable& flows = core_->addresses.flows;
  const std::vector<FlowTable::Due> due = flows.take_due(last_flow_);
  try {
    fill_slots(due);
  } catch (...) {
    for (const FlowTable::Due& flow : due) flows.mark_due(flow);
    throw;
  }
}

void Tick::start(std::unique_ptr<Tick> tick) {
  try {
    tick->prepare();
  } catch (...) {
    tick->lease_.reset();
    return tick->reply_(detail::current_error());
  }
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

std::optional<vm::Request> Tick::request_for(std::uint32_t slot, const detail::FlowRecord& flow) {
  const Move* move = slots_[slot].move;
  if (move == nullptr) return std::nullopt;
  return detail::insist([&]() -> std::optional<vm::Request> {
    try {
      return flow.request_for(*core_->admission.setup(lease()), std::visit(OrderOfMove{}, *move), pace_);
    } catch (const Error& error) {
      slots_[slot].refusal = std::make_unique<Error>(error);
      return std::nullopt;
    }
  });
}

StepPtr Tick::make_step(std::uint32_t slot) {
  StepPtr step = ActorStep::make();
  step->trip.tick = this;
  step->trip.slot = slot;
  return step;
}

detail::StepOptions Tick::options_for(std::uint32_t slot, bool waking) {
  // Actions run in flow order. No resource changes until they begin, so queries need not wait.
  return {.waking = waking, .defers_actions = !in_order_, .now = now_, .held_events = &slots_[slot].events};
}

void Tick::put_off(StepPtr step) {
  Slot& slot = slots_[step->trip.slot];
  slot.put_off = step->machine.abandon();
  slot.waking = step->options.waking;
  step = nullptr;
  arrive();
}

void Tick::keep(StepPtr step) {
  const std::uint32_t slot = step->trip.slot;
  step->options.defers_actions = false;
  step->trip.was_kept = true;
  slots_[slot].kept = std::move(step);
  arrive();
}

void Tick::finish(std::uint32_t slot, Turn* turn) {
  slots_[slot].has_turn = turn != nullptr;
  if (turn != nullptr && turn->status == Status::Faulted) any_faulted_ = true;
  if (turn != nullptr) result_.turns[slot] = std::move(*turn);
  arrive();
}

void Tick::arrive() {
  if (--running_ > 0) return;
  if (std::exchange(in_order_, true)) {
    std::unique_ptr<Tick> self(this);
    return end(detail::insist([&] { return std::shared_ptr<Tick>(std::move(self)); }));
  }
  running_ = 1;
  send(*core_->addresses.world(), WorldActor::FinishTick{this});
}

void Tick::note_failures() const {
  std::string failures;
  const auto add = [&](FlowId flow, std::string_view what, std::string_view why) {
    failures += fmt::format("\nflow {} {}: {}", static_cast<std::uint64_t>(flow), what, why);
  };
  for (const RefusedMove& move : result_.refused) {
    if (move.error.code() != ErrorCode::Gone) add(move.flow, "could not make its move", move.error.what());
  }
  for (std::size_t index = 0; index < result_.turns.size() && any_faulted_; ++index) {
    const Turn& turn = result_.turns[index];
    if (turn.status == Status::Faulted && !core_->hears_turns()) add(turn.id.flow, "faulted", turn.error);
  }
  if (!failures.empty()) reply_.note_failure("a tick whose future was dropped had failures:" + failures);
}

void Tick::end(std::shared_ptr<Tick> tick) {
  WorldCore& core = *tick->core_;
  TickResult& result = tick->result_;
  std::size_t turns = 0;
  for (std::size_t index = 0; index < tick->slots_.size(); ++index) {
    Slot& slot = tick->slots_[index];
    if (slot.refusal) detail::insist([&] { result.refused.push_back({slot.id, *slot.refusal}); });
    for (Event& event : slot.events) core.emit(std::move(event));
    if (!slot.has_turn) continue;
    if (turns++ != index) result.turns[turns - 1] = std::move(result.turns[index]);
  }
  result.turns.resize(turns);
  std::ranges::stable_sort(result.refused, {}, &RefusedMove::flow);
  detail::insist([&] { tick->note_failures(); });
  tick->slots_.clear();
  tick->moves_.clear();

  const auto answer = [tick] {
    tick->lease_.reset();
    tick->reply_(std::move(tick->result_));
  };
  detail::insist([&] { CollectorActor::collect(core, answer, true); });
}

}  // namespace troupe::actors
