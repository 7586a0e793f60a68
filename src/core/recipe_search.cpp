#include "core/recipe_search.hpp"

#include <algorithm>
#include <utility>

namespace troupe::detail {

RecipeSearch::RecipeSearch(const Setup& setup, const OrphanRecipes& orphans, std::span<const Token> tokens)
    : setup_(setup), orphans_(orphans) {
  want(tokens);
}

void RecipeSearch::want(std::span<const Token> tokens) {
  for (const Token& token : tokens) {
    if (seen_.insert(token).second) wanted_[setup_.registry_of(token)].push_back(token);
  }
}

std::vector<Token> RecipeSearch::take_wanted(std::uint32_t registry) {
  return std::move(wanted_.extract(registry).mapped());
}

void RecipeSearch::add(save::RecipeBook found) {
  for (const save::SavedRecipe& recipe : found.recipes) want(save::tokens_in_key(recipe.key));
  book_.append(std::move(found));
}

std::optional<std::uint32_t> RecipeSearch::next() {
  while (wanted_.contains(story::none)) add(orphans_.of(take_wanted(story::none)));
  return wanted_.empty() ? std::nullopt : std::optional(wanted_.begin()->first);
}

void RecipeSearch::visit(const ResourceStore& store, const HostContext& context) {
  const std::uint32_t registry = wanted_.begin()->first;
  while (wanted_.contains(registry)) {
    const std::vector<Token> tokens = take_wanted(registry);
    add(recipes_in(store, context, &tokens));
  }
}

save::RecipeBook RecipeSearch::finish() {
  const auto place = [](const save::SavedRecipe& recipe) { return std::pair(recipe.token.kind, recipe.age); };
  if (!std::ranges::is_sorted(book_.recipes, {}, place)) std::ranges::sort(book_.recipes, {}, place);
  return std::move(book_);
}

}  // namespace troupe::detail
