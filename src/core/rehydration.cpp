#include "core/rehydration.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/host_calls.hpp"

namespace troupe::detail {

Rehydration::Rehydration(const Setup& setup, const save::Loaded& loaded, const LoadOptions& options, Living living)
    : loaded_(loaded), living_(living) {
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

}  // namespace troupe::detail
