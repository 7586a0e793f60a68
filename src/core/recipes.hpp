#pragma once

// From resources to their recipes, and back.

#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "core/resource_store.hpp"
#include "save/writer.hpp"

namespace troupe::detail {

/// Asks a kind for the recipes of some of its live resources, or of all. What it throws is a failure in the book.
save::RecipeBook recipes_in(const ResourceStore& store, const HostContext& context, const std::vector<Token>* only);

/// Asks a kind to rebuild a resource from its recipe. Throws what the kind does.
std::optional<ErasedResource> resolve_recipe(const ErasedKind& kind, const HostContext& context,
                                             HandleEntityRemap& remap, std::string_view key);

/// A handle that keeps a token alive, after rebuilding its resource if need be; or nothing, if it stays dead.
std::optional<Handle> restore_recipe(ResourceStore& store, const HostContext& context, const Recipe& recipe);

/// Recipes of kinds that the world has not registered, kept for its later saves. Any thread may use it.
class OrphanRecipes {
public:
  void keep(const save::SavedRecipe& recipe);
  [[nodiscard]] save::RecipeBook of(std::span<const Token> tokens) const;

private:
  mutable std::mutex mutex_;
  std::map<Token, std::pair<std::size_t, std::string>> recipes_;  // Each with its place in the order kept.
};

}  // namespace troupe::detail
