#include "house/audience.hpp"

namespace troupe::server {

void Audience::announce(const Batch& batch) {
  if (seats_.empty()) return;
  if (!batch.deleted_worlds.empty()) return announce_to_all();
  std::set<std::string> worlds = batch.unloaded_worlds;
  for (const auto& [flow, write] : batch.flows) {
    tell(write.world, flow);
    worlds.insert(write.world);
  }
  for (const auto& [flow, world] : batch.deleted_flows) {
    tell(world, flow);
    worlds.insert(world);
  }
  for (const auto& entry : batch.entries) worlds.insert(entry.first.first);
  for (const auto& token : batch.released) worlds.insert(token.first);
  for (const std::string& world : worlds) tell(world, 0);
}

void Audience::announce_to_all() {
  for (const auto& [place, seat] : seats_) {
    seat->has_news = true;
    seat->signal_.notify();
  }
}

void Audience::tell(const std::string& world, FlowNumber flow) {
  for (auto [next, end] = seats_.equal_range({world, flow}); next != end; ++next) {
    next->second->has_news = true;
    next->second->signal_.notify();
  }
}

}  // namespace troupe::server
