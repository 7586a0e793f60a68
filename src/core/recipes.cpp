#include "core/recipes.hpp"

#include <cmath>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include <troupe/detail/host_scope.hpp>

#include "core/host_calls.hpp"
#include "story/json_document.hpp"

namespace troupe::detail {
namespace {

/// Refuses a key that could not be read back, since that would make the whole save unreadable.
void check_save_key(const boost::json::value& key, std::size_t depth = 0) {
  if (key.is_double() && !std::isfinite(key.get_double()))
    throw Error(ErrorCode::InvalidArgument, "JSON cannot hold a NaN or an infinity; leave it out of the SaveKey");
  if (key.is_structured() && depth == LoadLimits{}.nesting)
    throw Error(ErrorCode::Limit, fmt::format("the SaveKey nests deeper than {} levels; flatten it", depth));
  if (const boost::json::array* array = key.if_array()) {
    for (const boost::json::value& element : *array) check_save_key(element, depth + 1);
  } else if (const boost::json::object* object = key.if_object()) {
    for (const auto& member : *object) check_save_key(member.value(), depth + 1);
  }
}

}  // namespace

save::RecipeBook recipes_in(const ResourceStore& store, const HostContext& context, const std::vector<Token>* only) {
  save::RecipeBook book;
  for (const auto& [token, resource] : store.by_age(only)) {
    try {
      const auto key = enter_host([&, saved = resource] { return store.kind().save_key(context, saved); });
      if (!key) continue;
      check_save_key(*key);
      book.recipes.push_back({token, boost::json::serialize(*key)});
    } catch (...) {
      book.failures.push_back({HandleAccess::make(token), "save_key threw: " + current_exception_message()});
    }
  }
  return book;
}

std::optional<ErasedResource> resolve_recipe(const ErasedKind& kind, const HostContext& context,
                                             HandleEntityRemap& remap, std::string_view key) {
  LoadContext loading(context, remap);
  return kind.resolve(loading, story::JsonDocument(key, {}, ErrorCode::BadSave).root().to_value());
}

std::optional<Handle> restore_recipe(ResourceStore& store, const HostContext& context, const Recipe& recipe) {
  std::optional<Handle> handle = store.hold(recipe.token.id());
  if (handle || !recipe.key) return handle;
  HandleEntityRemap remap;
  if (auto resource = resolve_recipe(store.kind(), context, remap, *recipe.key))
    handle = store.restore(recipe.token.id(), std::move(*resource));
  return handle;
}

void OrphanRecipes::keep(const save::SavedRecipe& recipe) {
  const std::scoped_lock lock(mutex_);
  recipes_.try_emplace(recipe.token, recipes_.size(), "").first->second.second = recipe.key;
}

save::RecipeBook OrphanRecipes::of(std::span<const Token> tokens) const {
  std::map<std::size_t, save::SavedRecipe> in_order;
  const std::scoped_lock lock(mutex_);
  for (const Token& token : tokens) {
    if (const auto found = recipes_.find(token); found != recipes_.end())
      in_order[found->second.first] = {token, found->second.second};
  }
  save::RecipeBook book;
  for (auto& entry : in_order) book.recipes.push_back(std::move(entry.second));
  return book;
}

}  // namespace troupe::detail
