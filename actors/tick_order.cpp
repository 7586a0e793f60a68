// The second part of a tick, in which the world actor commits its writers in flow order.

#include <algorithm>
#include <utility>

#include "actors/flow_actor.hpp"
#include "actors/tick.hpp"

namespace troupe::actors {

bool Tick::skip_to_next() {
  while (next_in_order_ < slots_.size() && !slots_[next_in_order_].waits_for_order()) ++next_in_order_;
  return next_in_order_ < slots_.size();
}

StepPtr Tick::next_in_order() {
  if (!skip_to_next()) {
    arrive();
    return nullptr;
  }
  const std::uint32_t slot = next_in_order_++;
  if (slot < window_end_) --in_window_;
  ++running_;
  return slots_[slot].kept ? std::move(slots_[slot].kept) : begin_again(slot, false);
}

StepPtr Tick::begin_again(std::uint32_t slot, bool buffers_writes) {
  StepPtr step = make_step(slot);
  detail::StepOptions options = options_for(slot, slots_[slot].waking);
  options.buffers_writes = buffers_writes;
  step->begin(*core_, *slots_[slot].flow, *std::exchange(slots_[slot].put_off, std::nullopt), options);
  return step;
}

void Tick::note_commit(const ActorStep& step) {
  const bool would_pay = step.is_long() && !step.machine.ran_again();
  merit_ = std::clamp(merit_ + (would_pay ? 1 : -2), -4, 16);
}

// Each step in the window may write what a later one reads, so it is no wider than keeps the workers busy.
void Tick::send_ahead(const std::function<bool(ActorStep&)>& is_stale) {
  if (merit_ <= 0) return;
  const unsigned workers = core_->runtime->system.workers();
  if (workers == 1) return;
  for (window_end_ = std::max(window_end_, next_in_order_); window_end_ < slots_.size() && in_window_ < workers;
       ++window_end_) {
    Slot& slot = slots_[window_end_];
    if (!slot.waits_for_order()) continue;
    ++in_window_;
    if (slot.kept && !is_stale(*slot.kept)) continue;
    slot.ahead = true;
    send(*slot.flow, FlowActor::RunAhead{{}, this, window_end_}, Lane::Readers);
  }
}

StepPtr Tick::begin_ahead(std::uint32_t slot) {
  StepPtr step = std::move(slots_[slot].kept);
  if (step) {
    step->begin_second_try();
  } else {
    step = begin_again(slot, true);
  }
  step->trip.runs_ahead = true;
  return step;
}

void Tick::take_back(StepPtr step) {
  Slot& slot = slots_[step->trip.slot];
  step->trip.runs_ahead = slot.ahead = false;
  slot.kept = std::move(step);
}

}  // namespace troupe::actors
