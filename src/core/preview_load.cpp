#include <boost/unordered/unordered_flat_set.hpp>

#include "core/story_data.hpp"
#include "save/reader.hpp"
#include "vm/convert.hpp"

namespace troupe {

LoadResult preview_load(const Story& story, std::string_view save, const LoadOptions& options,
                        const std::optional<WorldPolicy>& policy) {
  const vm::Script& script = detail::StoryAccess::data(story).script;
  std::vector<vm::Link> links;
  links.reserve(script.program.externals.size());
  for (const story::External& external : script.program.externals)
    links.push_back(vm::standard_link(external).value_or(vm::Link::Async));
  const vm::Rules for_world(script, policy.value_or(WorldPolicy::shared()), {}, links);
  const vm::Rules for_flows(script, policy.value_or(WorldPolicy::isolated()), {}, links);
  save::Loaded loaded =
      save::read_any({detail::StoryAccess::data(story).identities(), for_world}, for_flows, save, options);

  LoadResult result{std::move(loaded.report)};
  boost::unordered_flat_set<vm::Token> described;
  for (const save::SavedRecipe& recipe : loaded.recipes) described.insert(recipe.token);
  for (const vm::Token& token : loaded.tokens) {
    (described.contains(token) ? result.rehydration.rebound : result.rehydration.dead_ephemeral)
        .push_back(detail::HandleAccess::make(token));
  }
  return result;
}

}  // namespace troupe
