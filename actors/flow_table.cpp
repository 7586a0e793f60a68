#include "actors/flow_table.hpp"

#include <algorithm>

#include "actors/flow_actor.hpp"
#include "core/insist.hpp"

namespace troupe::actors {

void FlowTable::check_room(const FlowActor& flow) const {
  if (closed_) throw Error(ErrorCode::Gone, "the world has stopped");
  if (!flow.key().empty() && by_key_.contains(flow.key())) detail::throw_key_taken(flow.key());
}

void FlowTable::throw_loading() {
  throw Error(ErrorCode::WrongState, "the world is being loaded; spawn the flow once the load is answered");
}

std::shared_ptr<const void> FlowTable::refuse_spawns() {
  const std::scoped_lock lock(mutex_);
  ++loads_;
  return {this, [this](const void*) { --loads_; }};
}

void FlowTable::count_from(FlowId last, bool back) {
  const std::scoped_lock lock(mutex_);
  last_id_ = std::max(back ? 0 : last_id_, static_cast<std::uint64_t>(last));
}

void FlowTable::insert(const FlowPtr& flow) {
  // Its actor is running already.
  detail::insist([&] { by_id_.emplace(flow->id(), flow); });
  if (!flow->key().empty()) detail::insist([&] { by_key_.emplace(flow->key(), flow->id()); });
}

void FlowTable::remove(const FlowActor& flow) {
  const std::scoped_lock lock(mutex_);
  if (!flow.key().empty()) by_key_.erase(flow.key());
  by_id_.erase(flow.id());
}

FlowPtr FlowTable::find(FlowId id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

FlowPtr FlowTable::find(std::string_view key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = by_key_.find(key);
  return found == by_key_.end() ? nullptr : by_id_.at(found->second);
}

std::vector<FlowPtr> FlowTable::all() const {
  std::vector<std::pair<FlowId, FlowPtr>> entries;
  {
    const std::scoped_lock lock(mutex_);
    entries.assign(by_id_.begin(), by_id_.end());
  }
  std::ranges::sort(entries, {}, &std::pair<FlowId, FlowPtr>::first);
  std::vector<FlowPtr> flows;
  flows.reserve(entries.size());
  for (auto& entry : entries) flows.push_back(std::move(entry.second));
  return flows;
}

std::size_t FlowTable::size() const {
  const std::scoped_lock lock(mutex_);
  return by_id_.size();
}

FlowId FlowTable::last_id() const {
  const std::scoped_lock lock(mutex_);
  return FlowId{last_id_};
}

std::vector<FlowPtr> FlowTable::close() {
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
  }
  std::vector<FlowPtr> flows = all();
  const std::scoped_lock lock(mutex_);
  by_key_ = {};
  by_id_ = {};
  return flows;
}

void FlowTable::mark_due(Due due) {
  const std::scoped_lock lock(mutex_);
  detail::insist([&] { due_.push_back(due); });
}

std::vector<FlowTable::Due> FlowTable::take_due(FlowId last) {
  const std::scoped_lock lock(mutex_);
  // Of one flow's entries, a woken one sorts first and so is the one that is kept.
  std::ranges::sort(due_, {}, [](const Due& due) { return std::pair(due.id, !due.woken); });
  due_.erase(std::ranges::unique(due_, {}, &Due::id).begin(), due_.end());
  const auto later = std::ranges::upper_bound(due_, last, {}, &Due::id);
  std::vector<Due> taken(due_.begin(), later);
  due_.erase(due_.begin(), later);
  return taken;
}

}  // namespace troupe::actors
