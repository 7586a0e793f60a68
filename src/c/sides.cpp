#include "c/sides.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace troupe::c {

void refuse_missing_flow(troupe_flow_id flow) {
  refuse(fmt::format("the world has no flow {}; it was despawned or never spawned, or the world has stopped", flow),
         TROUPE_GONE);
}

std::optional<troupe_flow_id> DirectSide::find(std::string_view key) const {
  const auto found = keys_.find(std::string(key));
  return found != keys_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<troupe_flow_id> DirectSide::flows() const {
  std::vector<troupe_flow_id> ids;
  ids.reserve(flows_.size());
  for (const auto& entry : flows_) ids.push_back(entry.first);
  std::ranges::sort(ids);
  return ids;
}

void DirectSide::look_up(troupe_flow_id id) {
  const auto found = flows_.find(id);
  if (found == flows_.end()) refuse_missing_flow(id);
  last_flow_ = &found->second;
  last_id_ = id;
}

troupe_flow_id DirectSide::keep(DirectFlow flow) {
  last_flow_ = nullptr;
  const troupe_flow_id id = id_of(flow.id());
  if (!flow.key().empty()) keys_[flow.key()] = id;
  flows_.insert_or_assign(id, std::move(flow));
  return id;
}

void DirectSide::despawn(troupe_flow_id id) {
  if (calls > 1)
    refuse("a callback cannot despawn in its own direct world; do that after it returns", TROUPE_WOULD_DEADLOCK);
  const DirectFlow last = std::move(flow(id));  // Its end may call the host, who must find the tables whole.
  last_flow_ = nullptr;
  flows_.erase(id);
  if (!last.key().empty()) keys_.erase(last.key());
}

LoadResult DirectSide::load(std::string_view save, const LoadOptions& options) {
  DirectLoad result = world.load(save, options);
  const std::vector<FlowReport>& saved = result.loaded.report.flows;
  last_flow_ = nullptr;
  // The load has despawned each flow that the save lacks. One of `result.flows` replaces any that only shares its id.
  erase_if(flows_, [&](const auto& entry) {
    return !std::ranges::binary_search(saved, FlowId{entry.first}, {}, &FlowReport::flow);
  });
  for (DirectFlow& added : result.flows) keep(std::move(added));
  erase_if(keys_, [&](const auto& entry) {
    const auto named = flows_.find(entry.second);
    return named == flows_.end() || named->second.key() != entry.first;
  });
  return std::move(result.loaded);
}

}  // namespace troupe::c
