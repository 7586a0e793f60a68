#include "core/recipes.hpp"

#include <algorithm>
#include <cmath>
#include <new>
#include <utility>

#include <boost/json/serialize.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <fmt/core.h>

#include <troupe/detail/host_scope.hpp>

#include "core/host_calls.hpp"
#include "save/writer.hpp"
#include "story/json_document.hpp"

namespace troupe::detail {

/// Notes the tokens that pass through one recipe, in whatever form the kind gives them. So a kind need say nothing for
/// a save to have what its resources hold, and for a load to keep that alive.
class RecipeScope final : public HandleVisitor {
public:
  /// `roots` is for `resolve`, and null for `save_key`.
  RecipeScope(Token own, RootSink* roots) : own_(own), roots_(roots), outer_(std::exchange(recipe_scope, this)) {}
  RecipeScope(const RecipeScope&) = delete;
  RecipeScope& operator=(const RecipeScope&) = delete;
  ~RecipeScope() { recipe_scope = outer_; }

  [[nodiscard]] bool saving() const { return roots_ == nullptr; }

  void note(Token token) {
    if (token != own_) tokens_.push_back(token);
  }

  std::shared_ptr<const void> hold(Token token) {
    if (saving() || token == own_) return nullptr;
    note(token);
    return Hold::of(roots_->hold(token));
  }

  std::vector<Token> take_tokens() {
    save::sort_distinct(tokens_);
    return std::move(tokens_);
  }

private:
  void visit(const Handle& handle) override { note(HandleAccess::token(handle)); }

  Token own_;
  RootSink* roots_;
  RecipeScope* outer_;
  std::vector<Token> tokens_;
};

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

std::optional<std::string> key_of(const ErasedKind& kind, const HostContext& context, const ResourceStore::Aged& one) {
  RecipeScope scope(one.token, nullptr);
  std::optional<boost::json::value> save_key = enter_host([&] { return kind.save_key(context, one.resource); });
  if (!save_key) return std::nullopt;
  check_save_key(*save_key);
  kind.handles(one.resource, scope);
  const std::vector<Token> holds = scope.take_tokens();
  const boost::json::value key = save::key_holding(std::move(*save_key), holds);
  if (!holds.empty()) check_save_key(key);
  return boost::json::serialize(key);
}

save::RecipeBook oldest_first(save::RecipeBook book) {
  std::ranges::sort(book.recipes, {}, &save::SavedRecipe::age);
  return book;
}

}  // namespace

save::RecipeBook recipes_in(const ResourceStore& store, const HostContext& context, const std::vector<Token>* only) {
  save::RecipeBook book;
  for (const ResourceStore::Aged& one : store.by_age(only)) {
    try {
      if (auto key = key_of(store.kind(), context, one)) book.recipes.push_back({one.token, std::move(*key), one.age});
    } catch (const std::bad_alloc&) {
      throw;  // A save that went on would lose a sound resource.
    } catch (...) {
      book.failures.push_back({HandleAccess::make(one.token), "save_key threw: " + current_exception_message()});
    }
  }
  return book;
}

Resolved resolve_recipe(const ResourceStore& store, const HostContext& context, HandleEntityRemap& remap, Token token,
                        std::string_view key) {
  const story::JsonDocument document(key, {}, ErrorCode::BadSave);
  LoadContext loading(context, remap, HandleAccess::make(token));
  RecipeScope scope(token, &store.roots());
  return {store.kind().resolve(loading, save::save_key_in(document.root()).to_value()), scope.take_tokens()};
}

std::optional<Handle> restore_recipe(ResourceStore& store, const HostContext& context, const Recipe& recipe) {
  const Token token = HandleAccess::token(recipe.token);
  std::optional<Handle> handle = store.hold(token.id);
  if (handle || !recipe.key) return handle;
  HandleEntityRemap remap;
  Resolved resolved = resolve_recipe(store, context, remap, token, *recipe.key);
  if (resolved.resource) handle = store.restore(token.id, *resolved.resource);
  return handle;
}

std::vector<Recipe> list_recipes(std::vector<Handle> tokens, const save::RecipeBook& book) {
  if (!book.failures.empty()) {
    throw Error(ErrorCode::BadBinding, fmt::format("{} has no recipe, since its {}",
                                                   to_string(Value(book.failures[0].token)), book.failures[0].message));
  }
  boost::unordered_flat_map<Token, std::string_view> keys;
  for (const save::SavedRecipe& recipe : book.recipes) keys.emplace(recipe.token, recipe.key);
  boost::unordered_flat_set<Token> listed;
  for (const Handle& token : tokens) listed.insert(HandleAccess::token(token));
  std::vector<Recipe> recipes;
  for (std::size_t next = 0; next < tokens.size(); ++next) {
    Recipe& recipe = recipes.emplace_back(Recipe{std::move(tokens[next])});
    if (const auto found = keys.find(HandleAccess::token(recipe.token)); found != keys.end())
      recipe.key = found->second;
    for (Handle& held : recipe.holds()) {
      if (listed.insert(HandleAccess::token(held)).second) tokens.push_back(std::move(held));
    }
  }
  return recipes;
}

void OrphanRecipes::keep(const save::SavedRecipe& recipe) {
  std::string key = recipe.key;
  const std::scoped_lock lock(mutex_);
  const auto kept = recipes_.try_emplace(recipe.token, save::SavedRecipe{recipe.token, {}, recipes_.size()}).first;
  kept->second.key = std::move(key);
}

save::RecipeBook OrphanRecipes::of(std::span<const Token> tokens) const {
  save::RecipeBook book;
  const std::scoped_lock lock(mutex_);
  for (const Token& token : tokens) {
    if (const auto found = recipes_.find(token); found != recipes_.end()) book.recipes.push_back(found->second);
  }
  return oldest_first(std::move(book));
}

save::RecipeBook OrphanRecipes::all() const {
  save::RecipeBook book;
  const std::scoped_lock lock(mutex_);
  for (const auto& entry : recipes_) book.recipes.push_back(entry.second);
  return oldest_first(std::move(book));
}

}  // namespace troupe::detail

namespace troupe {

std::vector<Handle> Recipe::holds() const {
  std::vector<Handle> handles;
  if (!key) return handles;
  for (const detail::Token& held : save::tokens_in_key(*key)) handles.push_back(detail::HandleAccess::make(held));
  return handles;
}

std::shared_ptr<const void> Handle::new_hold() const {
  // A copy in a `SaveKey` is no root, or a save would change what the next collection finds.
  if (!hold_ || (detail::recipe_scope != nullptr && detail::recipe_scope->saving())) return nullptr;
  return detail::Hold::of(*this)->new_root();
}

void Handle::hold_in_recipe() { hold_ = detail::recipe_scope->hold({kind_, id_}); }

void Handle::note_in_recipe() const {
  if (detail::recipe_scope->saving()) detail::recipe_scope->note({kind_, id_});
}

}  // namespace troupe
