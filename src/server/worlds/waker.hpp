#pragma once

#include <set>
#include <string>
#include <vector>

#include "worlds/world_cache.hpp"

namespace troupe::server {

/// Brings into memory the flows whose stored alarms are due, so that the runtime checks their conditions. Each world's
/// are a task of their own, so a slow world keeps no other's waiting.
class Waker {
public:
  Waker(Context& context, WorldCache& worlds) : context_(context), worlds_(worlds) {}

  /// Starts those tasks for some of the alarms, and gives whether there may be more.
  Task<bool> wake_due();
  [[nodiscard]] bool is_idle() const { return busy_.empty(); }

private:
  Task<> wake_world(WorldNumber number, std::string name, std::vector<FlowNumber> flows);

  Context& context_;
  WorldCache& worlds_;
  std::set<WorldNumber> busy_;
  bool backlog_ = false;  // A busy world may have more that are due.
};

}  // namespace troupe::server
