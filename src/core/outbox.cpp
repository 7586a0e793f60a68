#include "core/outbox.hpp"

#include <algorithm>
#include <utility>

namespace troupe::detail {

Outbox::Ticket Outbox::add(FlowId flow, const Pump* caller, Entry&& entry) {
  const std::scoped_lock lock(mutex_);
  const Ticket ticket{flow, caller, ++added_};
  entries_.try_emplace(ticket, std::move(entry));
  empty_ = false;
  return ticket;
}

std::optional<Outbox::Entry> Outbox::remove(Entries::iterator entry) {
  std::optional<Entry> taken(std::move(entry->second));
  entries_.erase(entry);
  empty_ = entries_.empty();
  return taken;
}

std::optional<Outbox::Entry> Outbox::take(const Ticket& ticket) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(ticket);
  return found != entries_.end() ? remove(found) : std::nullopt;
}

std::optional<Outbox::Entry> Outbox::take_call(FlowId flow, const Pump* caller) {
  if (empty()) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  const auto first = entries_.lower_bound({flow, caller});
  const bool found = first != entries_.end() && first->first.flow == flow && first->first.caller == caller;
  return found ? remove(first) : std::nullopt;
}

std::vector<SavedCue> Outbox::cues(std::optional<FlowId> only) const {
  if (empty()) return {};
  std::vector<SavedCue> all;
  const std::scoped_lock lock(mutex_);
  std::vector<const Entries::value_type*> found;
  for (auto entry = entries_.lower_bound({only.value_or(FlowId{})}); entry != entries_.end(); ++entry) {
    if (only && entry->first.flow != *only) break;
    found.push_back(&*entry);
  }
  std::ranges::sort(found, {}, [](const auto* entry) { return entry->first.number; });
  for (const auto* entry : found) all.insert(all.end(), entry->second.cues.begin(), entry->second.cues.end());
  return all;
}

// In these, `withdrawn` outlasts the lock, since the end of a handle or a resolver sends messages.

void Outbox::withdraw_all() {
  Entries withdrawn;
  const std::scoped_lock lock(mutex_);
  withdrawn.swap(entries_);
  empty_ = true;
}

void Outbox::withdraw_if(FlowId flow, const auto& unwanted) {
  if (empty()) return;
  Entries withdrawn;
  const std::scoped_lock lock(mutex_);
  for (auto next = entries_.lower_bound({flow}); next != entries_.end() && next->first.flow == flow;) {
    const auto entry = next++;
    if (unwanted(entry->second)) withdrawn.insert(entries_.extract(entry));
  }
  empty_ = entries_.empty();
}

void Outbox::withdraw(FlowId flow) {
  withdraw_if(flow, [](const Entry& /*entry*/) { return true; });
}

void Outbox::withdraw_saved(FlowId flow, std::span<const SavedCue> saved) {
  withdraw_if(flow, [&](const Entry& entry) { return !std::ranges::search(saved, entry.cues).empty(); });
}

}  // namespace troupe::detail
