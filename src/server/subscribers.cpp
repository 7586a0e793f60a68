#include "subscribers.hpp"

#include <limits>

namespace troupe::server {

void Subscribers::Subscription::notify() {
  has_news = true;
  signal_.notify();
}

void Subscribers::notify(const Changes& changes) {
  if (by_topic_.empty()) return;
  const WorldNumber world = changes.world;
  notify_of_server();
  notify({world, 0}, {world, changes.deleted ? std::numeric_limits<FlowNumber>::max() : 0});
  for (const auto& [flow, write] : changes.flows) {
    for (auto [next, end] = by_topic_.equal_range({world, flow}); next != end; ++next) {
      next->second->may_be_unresumable |= write.status == unresumable_status;
      next->second->notify();
    }
  }

  constexpr std::string_view of_variable = "globals/";
  for (auto [next, end] = by_topic_.equal_range({world, 0}); next != end; ++next) {
    for (const auto& [name, saved] : changes.entries) {
      if (name.starts_with(of_variable)) next->second->changed_variables.insert(name.substr(of_variable.size()));
    }
  }
}

void Subscribers::notify_all() {
  for (const auto& [topic, subscription] : by_topic_) subscription->notify();
}

void Subscribers::notify(Topic first, Topic last) {
  for (auto next = by_topic_.lower_bound(first); next != by_topic_.end() && next->first <= last; ++next)
    next->second->notify();
}

}  // namespace troupe::server
