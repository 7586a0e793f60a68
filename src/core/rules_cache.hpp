#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "vm/rules.hpp"

namespace troupe::detail {

/// The rules that one story's worlds were last started with. Making them takes time and memory in proportion to the
/// story, and its worlds are mostly alike. Any thread may use it.
class RulesCache {
public:
  /// Throws `PolicyError`. The script must be the same in each call, and outlive the result.
  std::shared_ptr<const vm::Rules> get(const vm::Script& script, const WorldPolicy& policy, const Limits& limits,
                                       std::vector<vm::Link> links);

private:
  struct Entry {
    WorldPolicy policy;
    std::vector<vm::Link> links;
    std::shared_ptr<const vm::Rules> rules;
  };

  std::mutex mutex_;
  std::vector<Entry> entries_;  // The newest last.
};

}  // namespace troupe::detail
