#include "api/rehydration.hpp"

#include <algorithm>
#include <cmath>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "api/host_calls.hpp"

namespace troupe {
namespace detail {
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

const save::Identities& StoryData::identities() const {
  std::call_once(identities_made_, [&] { identities_ = std::make_shared<save::Identities>(script.program); });
  return *identities_;
}

save::RecipeBook recipes_in(const ResourceStore& store, const HostContext& context, const std::vector<Token>* only) {
  save::RecipeBook book;
  for (const auto& [token, resource] : store.by_age(only)) {
    try {
      const auto key = store.kind().save_key(context, resource);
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

Rehydration::Rehydration(const Setup& setup, const save::Loaded& loaded, const LoadOptions& options, Living living)
    : setup_(setup), loaded_(loaded), living_(living) {
  for (const Token& token : loaded.tokens) {
    if (setup.registry_of(token) != story::none) continue;
    if (options.policy == RehydrationPolicy::StrictKinds) {
      throw Error(ErrorCode::UnknownName,
                  fmt::format("the save holds a handle of the kind '{}', which this world lacks; register it with "
                              "kind(), or load with RehydrationPolicy::Lenient",
                              kind_name(token.kind)));
    }
    report_.dead_by_unregistered_kind.push_back(HandleAccess::make(token));
  }
}

std::span<const Token> Rehydration::tokens_of(KindId kind) const {
  return std::ranges::equal_range(loaded_.tokens, kind, {}, &Token::kind);
}

bool Rehydration::involves(KindId kind) const { return living_ == Living::Replace || !tokens_of(kind).empty(); }

std::optional<ErasedResource> Rehydration::resolve(const ErasedKind& kind, const HostContext& context,
                                                   const save::SavedRecipe& recipe) {
  try {
    return resolve_recipe(kind, context, remap_, recipe.key);
  } catch (...) {
    report_.failures.push_back({HandleAccess::make(recipe.token), "resolve threw: " + current_exception_message()});
    return std::nullopt;
  }
}

void Rehydration::rebind(ResourceStore& store, const HostContext& context) {
  const KindId kind = kind_id(store.kind().name);
  boost::unordered_flat_set<Token> missing;
  // The old resources go first, so that none is destroyed after its recipe has found the same thing again.
  for (const Token& token : tokens_of(kind)) {
    if (living_ == Living::Replace) store.remove(HandleAccess::make(token));
    if (std::optional<Handle> alive = store.hold(token.id)) {
      held_.push_back(std::move(*alive));
      report_.rebound.push_back(HandleAccess::make(token));
    } else {
      missing.insert(token);
    }
  }
  for (const save::SavedRecipe& recipe : loaded_.recipes) {
    if (missing.erase(recipe.token) == 0) continue;
    std::optional<ErasedResource> resource = resolve(store.kind(), context, recipe);
    (resource ? report_.rebound : report_.dead_by_resolve).push_back(HandleAccess::make(recipe.token));
    if (!resource) continue;
    held_.push_back(store.restore(recipe.token.id, std::move(*resource)));
    store.activity().written.push_back(recipe.token.id);
  }
  for (const Token& token : tokens_of(kind)) {
    if (missing.contains(token)) report_.dead_ephemeral.push_back(HandleAccess::make(token));
  }
}

RehydrationReport Rehydration::finish(OrphanRecipes& orphans) {
  for (const save::SavedRecipe& recipe : loaded_.recipes) {
    if (setup_.registry_of(recipe.token) == story::none) orphans.keep(recipe);
  }
  return std::move(report_);
}

vm::Value cell_value(const vm::Rules& rules, const vm::State& state, vm::Cell cell) {
  return cell < rules.globals ? state.variable(cell, rules.script.defaults)
                              : vm::Value::integer(state.counter(cell - rules.globals));
}

WorldSwap::WorldSwap(const vm::Rules& rules, vm::WorldState& world, std::span<const save::CellValue> loaded) {
  std::vector<vm::Change> exchanged;
  world.state.variables.for_each([&](vm::Cell cell, const vm::Value& old) { exchanged.push_back({cell, old, {}}); });
  world = {.sequence = world.sequence};
  for (const save::CellValue& cell : loaded) store(rules, world.state, cell);
  for (vm::Cell cell = 0; cell < rules.scopes.size(); ++cell) {
    if (rules.scopes[cell] == Scope::World) changes.push_back({cell, {}, cell_value(rules, world.state, cell)});
  }
  world.commit(changes, true);
  exchanged.insert(exchanged.end(), changes.begin(), changes.end());
  roots = RootChange::of(exchanged);
}

}  // namespace detail

LoadResult preview_load(const Story& story, std::string_view save, const LoadOptions& options,
                        const std::optional<WorldPolicy>& policy) {
  const vm::Script& script = story.data().script;
  std::vector<vm::Link> links;
  for (const story::External& external : script.program.externals)
    links.push_back(vm::standard_link(external).value_or(vm::Link::Async));
  const vm::Rules for_world(script, policy.value_or(WorldPolicy::shared()), {}, links);
  const vm::Rules for_flows(script, policy.value_or(WorldPolicy::isolated()), {}, links);
  save::Loaded loaded = save::read_world({story.data().identities(), for_world}, for_flows, save, options);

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
