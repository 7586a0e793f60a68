#pragma once

// From resources to their recipes, and back.

#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "core/resource_store.hpp"
#include "save/recipe_book.hpp"

namespace troupe::detail {

/// Asks a kind for the recipes of some of its live resources, or of all. What it throws is a failure in the book,
/// unless memory has run out.
save::RecipeBook recipes_in(const ResourceStore& store, const HostContext& context, const std::vector<Token>* only);

struct Resolved {
  std::optional<ErasedResource> resource;
  std::vector<Token> named;  ///< The other tokens that the kind made handles of.
};

/// Asks a kind to rebuild a resource from its recipe. Throws what the kind does.
Resolved resolve_recipe(const ResourceStore& store, const HostContext& context, HandleEntityRemap& remap, Token token,
                        std::string_view key);

/// A handle that keeps a token alive, after rebuilding its resource if need be; or nothing, if it stays dead.
std::optional<Handle> restore_recipe(ResourceStore& store, const HostContext& context, const Recipe& recipe);

/// A recipe for each of some tokens, in their order, and then for each that those lead to. Throws the book's first
/// failure.
std::vector<Recipe> list_recipes(std::vector<Handle> tokens, const save::RecipeBook& book);

/// Recipes of kinds that the world has not registered, kept for its later saves. Any thread may use it.
class OrphanRecipes {
public:
  void keep(const save::SavedRecipe& recipe);
  [[nodiscard]] save::RecipeBook of(std::span<const Token> tokens) const;
  [[nodiscard]] save::RecipeBook all() const;

private:
  mutable std::mutex mutex_;
  std::map<Token, save::SavedRecipe> recipes_;  // Their ages are the order in which they were first kept.
};

}  // namespace troupe::detail
