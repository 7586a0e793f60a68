#include "actors/sleepers.hpp"

#include <algorithm>

#include "core/insist.hpp"

namespace troupe::actors {

using detail::insist;

void Sleepers::add(FlowId flow, Subject subject) {
  if (insist([&] { return by_subject_[subject].insert(flow).second; }))
    insist([&] { flows_[flow].subjects.push_back(subject); });
}

void Sleepers::add(FlowId flow, Time time) {
  std::optional<Time>& earliest = *insist([&] { return &flows_[flow].time; });
  if (earliest && *earliest <= time) return;
  if (earliest) by_time_.erase({*earliest, flow});
  earliest = time;
  insist([&] { by_time_.emplace(time, flow); });
}

void Sleepers::remove(FlowId flow) {
  const auto found = flows_.find(flow);
  if (found == flows_.end()) return;
  for (const Subject subject : found->second.subjects) {
    const auto waiting = by_subject_.find(subject);
    waiting->second.erase(flow);
    if (waiting->second.empty()) by_subject_.erase(waiting);
  }
  if (found->second.time) by_time_.erase({*found->second.time, flow});
  flows_.erase(found);
}

void Sleepers::changed(Subject subject, std::vector<FlowId>& woken) {
  const auto found = by_subject_.find(subject);
  if (found == by_subject_.end()) return;
  const auto added = insist([&] { return woken.insert(woken.end(), found->second.begin(), found->second.end()); });
  std::sort(added, woken.end());
  std::for_each(added, woken.end(), [&](FlowId flow) { remove(flow); });
}

void Sleepers::reached(Time now, std::vector<FlowId>& woken) {
  while (!by_time_.empty() && by_time_.begin()->first <= now)
    remove(insist([&] { return woken.emplace_back(by_time_.begin()->second); }));
}

std::optional<Time> Sleepers::next_time() const {
  return by_time_.empty() ? std::nullopt : std::optional(by_time_.begin()->first);
}

}  // namespace troupe::actors
