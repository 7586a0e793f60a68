#include "core/rules_cache.hpp"

#include <utility>

namespace troupe::detail {

std::shared_ptr<const vm::Rules> RulesCache::get(const vm::Script& script, const WorldPolicy& policy,
                                                 const Limits& limits, std::vector<vm::Link> links) {
  constexpr std::size_t most_entries = 4;
  const std::scoped_lock lock(mutex_);
  for (const Entry& entry : entries_) {
    if (entry.policy == policy && entry.links == links && entry.rules->limits == limits) return entry.rules;
  }
  auto rules = std::make_shared<const vm::Rules>(script, policy, limits, links);
  if (entries_.size() == most_entries) entries_.erase(entries_.begin());
  entries_.push_back({policy, std::move(links), rules});
  return rules;
}

}  // namespace troupe::detail
