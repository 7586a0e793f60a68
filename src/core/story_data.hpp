#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include <troupe/story.hpp>

#include "core/languages.hpp"
#include "core/rules_cache.hpp"
#include "vm/script.hpp"

namespace troupe::save {
class Identities;
}

namespace troupe::detail {

struct StoryData {
  StoryData(story::Tree tree, std::vector<Diagnostic> warnings, std::shared_ptr<const story::NotePlan> notes = {})
      : script(std::move(tree), std::move(notes)), warnings(std::move(warnings)) {}

  /// Worked out at the first save or load.
  [[nodiscard]] const save::Identities& identities() const;
  /// For each external, the first call whose result is not dropped, or `none`. Worked out when first asked for.
  [[nodiscard]] const std::vector<story::Address>& result_uses() const;

  std::shared_ptr<const Languages> languages;  ///< Null unless it is translated. They own the tree's nodes then.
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
  static Story make(std::shared_ptr<const StoryData> data) { return Story(std::move(data)); }
};

}  // namespace troupe::detail
