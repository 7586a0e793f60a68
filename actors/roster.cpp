#include "actors/roster.hpp"

#include <algorithm>

#include "actors/flow_actor.hpp"

namespace troupe::actors {

void Roster::check_room(const FlowActor& flow) const {
  if (closed_) throw Error(ErrorCode::Gone, "the world has stopped");
  if (!flow.key().empty() && by_key_.contains(flow.key())) {
    throw Error(ErrorCode::InvalidArgument,
                "a flow with the key '" + flow.key() + "' exists; find it, or despawn it first");
  }
}

void Roster::throw_loading() {
  throw Error(ErrorCode::WrongState, "the world is being loaded; spawn the flow once the load is answered");
}

std::shared_ptr<const void> Roster::refuse_spawns() {
  const std::scoped_lock lock(mutex_);
  ++loads_;
  return {this, [this](const void*) { --loads_; }};
}

void Roster::count_from(FlowId last, bool back) {
  const std::scoped_lock lock(mutex_);
  last_id_ = std::max(back ? 0 : last_id_, static_cast<std::uint64_t>(last));
}

void Roster::insert(const FlowPtr& flow) {
  by_id_.emplace(flow->id(), flow);
  if (!flow->key().empty()) by_key_.emplace(flow->key(), flow->id());
}

void Roster::remove(const FlowActor& flow) {
  const std::scoped_lock lock(mutex_);
  if (!flow.key().empty()) by_key_.erase(flow.key());
  by_id_.erase(flow.id());
}

FlowPtr Roster::find(FlowId id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

FlowPtr Roster::find(std::string_view key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = by_key_.find(key);
  return found == by_key_.end() ? nullptr : by_id_.at(found->second);
}

std::vector<FlowPtr> Roster::all() const {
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

std::size_t Roster::size() const {
  const std::scoped_lock lock(mutex_);
  return by_id_.size();
}

FlowId Roster::last_id() const {
  const std::scoped_lock lock(mutex_);
  return FlowId{last_id_};
}

std::vector<FlowPtr> Roster::close() {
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

void Roster::mark_due(FlowId id) {
  const std::scoped_lock lock(mutex_);
  due_.push_back(id);
}

std::vector<FlowId> Roster::take_due(FlowId last) {
  const std::scoped_lock lock(mutex_);
  std::ranges::sort(due_);
  due_.erase(std::unique(due_.begin(), due_.end()), due_.end());
  const auto later = std::ranges::upper_bound(due_, last);
  std::vector<FlowId> taken(due_.begin(), later);
  due_.erase(due_.begin(), later);
  return taken;
}

}  // namespace troupe::actors
