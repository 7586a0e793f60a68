#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include <troupe/story.hpp>

#include "core/rules_cache.hpp"
#include "vm/script.hpp"

namespace troupe::save {
class Identities;
}

namespace troupe::detail {

struct StoryData {
  StoryData(story::Tree tree, std::vector<Diagnostic> warnings)
      : script(std::move(tree)), warnings(std::move(warnings)) {}

  /// Worked out at the first save or load.
  [[nodiscard]] const save::Identities& identities() const;
  /// For each external, the first call whose result is not dropped, or `none`. Worked out when first asked for.
  [[nodiscard]] const std::vector<story::Address>& result_uses() const;

  vm::Script script;
  std::vector<Diagnostic> warnings;
  mutable RulesCache rules;

private:
  mutable std::once_flag identities_made_;
  mutable std::shared_ptr<const save::Identities> identities_;
  mutable std::once_flag result_uses_found_;
  mutable std::vector<story::Address> result_uses_;
};

struct StoryAccess {
  static const StoryData& data(const Story& story) { return *story.data_; }
};

}  // namespace troupe::detail
