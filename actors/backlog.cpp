#include "actors/backlog.hpp"

#include <utility>

#include <fmt/core.h>

#include "actors/flow_actor.hpp"
#include "actors/pump.hpp"
#include "actors/world_core.hpp"
#include "core/insist.hpp"

namespace troupe::actors {

using detail::insist;

void Backlog::add(Event&& event) {
  QueuedEvent queued{std::move(event), world_.shared_from_this(), world_.admission.era()};
  if (const auto* change = std::get_if<VariableChange>(&queued.event.what)) {
    if (insist([&] { return merge(queued, *change); })) return;
  } else {
    ++events_;
    if (auto* turn = std::get_if<Turn>(&queued.event.what); turn != nullptr && !turn->cues.empty())
      set_cues_aside(queued, *turn);
  }
  insist([&] { world_.plan->event_pump->post(std::move(queued)); });
}

void Backlog::set_cues_aside(QueuedEvent& queued, Turn& turn) {
  detail::Outbox::Entry entry;
  insist([&] { entry.cues.reserve(turn.cues.size()); });
  for (Cue& cue : turn.cues) {
    entry.cues.push_back({turn.id.flow,
                          {},
                          turn.id.number,
                          std::move(cue.name),
                          std::move(cue.arguments),
                          SavedCue::To::Event,
                          queued.event.woke});
  }
  queued.cues = insist([&] { return world_.outbox.add(turn.id.flow, nullptr, std::move(entry)); });
}

Backlog::ChangeKey Backlog::key_of(const QueuedEvent& queued) {
  const auto& change = std::get<VariableChange>(queued.event.what);
  return {queued.era, change.name, change.scope == Scope::Local ? change.flow : std::nullopt};
}

bool Backlog::merge(QueuedEvent& queued, const VariableChange& change) {
  const std::scoped_lock lock(mutex_);
  if (changes_ >= world_.plan->most_events || (!newest_.empty() && newest_.contains(key_of(queued)))) {
    if (!newest_.insert_or_assign(key_of(queued), VariableChange(change)).second) return true;
    queued.merged = true;
  }
  ++changes_;
  return false;
}

void Backlog::add(detail::Pump& loop, FlowId flow, detail::Outbox::Entry&& call, bool counted) {
  if (counted) ++calls_;
  insist([&] { world_.outbox.add(flow, &loop, std::move(call)); });
  insist([&] { loop.post(QueuedCall{world_.shared_from_this(), flow, counted}); });
}

std::optional<Event> Backlog::deliver(QueuedEvent& queued, const detail::Pump& loop) {
  Event& event = queued.event;
  // The flow's pinned calls come first. One of them may begin a save, which must find the rest still waiting.
  if (const auto* turn = std::get_if<Turn>(&event.what)) {
    while (call_next(turn->id.flow, loop)) {
      if (world_.outbox.paused()) return std::nullopt;
    }
  }
  event.superseded = queued.era != world_.admission.era();
  if (auto* change = std::get_if<VariableChange>(&event.what)) {
    const std::scoped_lock lock(mutex_);
    --changes_;
    if (queued.merged) *change = std::move(newest_.extract(insist([&] { return key_of(queued); })).mapped());
    return std::move(event);
  }
  --events_;
  wake_if_room();
  auto* turn = std::get_if<Turn>(&event.what);
  if (turn == nullptr) return std::move(event);

  auto entry = queued.cues ? world_.outbox.take(*queued.cues) : std::nullopt;
  // A load withdraws the cues of the state that it replaces, so a turn that still has its own stands.
  event.superseded = !entry && (event.superseded || world_.superseded(turn->id));
  if (!entry) turn->cues.clear();
  for (std::size_t index = 0; entry && index < turn->cues.size(); ++index) {
    turn->cues[index].name = std::move(entry->cues[index].name);
    turn->cues[index].arguments = std::move(entry->cues[index].arguments);
  }
  return std::move(event);
}

void Backlog::deliver(const QueuedCall& queued, const detail::Pump& loop) {
  if (queued.counted) --calls_;
  wake_if_room();
  call_next(queued.flow, loop);
}

void Backlog::call_all(FlowId flow, const detail::Pump& loop) {
  while (call_next(flow, loop)) {
  }
}

bool Backlog::call_next(FlowId flow, const detail::Pump& loop) {
  auto entry = world_.outbox.take_call(flow, &loop);
  if (!entry) return false;
  const detail::HostScope scope(world_.runtime->system.reporter());
  detail::contain_errors([&] { entry->call(*entry); });
  return true;
}

bool Backlog::past_bound() const {
  const std::size_t most = world_.plan->most_events;
  const std::size_t waiting = size();
  return waiting >= most && waiting - most >= world_.addresses.flows.size();
}

Error Backlog::full_error() const {
  return {ErrorCode::Limit,
          fmt::format("{} turns of this world are waiting in a FrameLoop, so it takes no more steps; drain the loop "
                      "each frame, or give events_to a greater bound",
                      size())};
}

bool Backlog::put_off(FlowId flow) {
  const std::scoped_lock lock(mutex_);
  // The loop may have made room since, and would then never look at this flow.
  if (size() <= world_.plan->most_events / 2) return false;
  insist([&] { put_off_.insert(flow); });
  return true;
}

void Backlog::wake_if_room() {
  if (size() > world_.plan->most_events / 2) return;
  std::unique_lock lock(mutex_);
  const std::set<FlowId> flows = std::exchange(put_off_, {});
  lock.unlock();
  for (const FlowId flow : flows) world_.wake(flow);
}

}  // namespace troupe::actors
