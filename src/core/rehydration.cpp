#include "core/rehydration.hpp"

#include <algorithm>
#include <new>

#include <fmt/core.h>

#include "core/host_calls.hpp"
#include "core/insist.hpp"

namespace troupe::detail {
namespace {

void add_token(std::vector<Handle>& list, Token token) {
  insist([&] { list.push_back(HandleAccess::make(token)); });
}

}  // namespace

Rehydration::Rehydration(const Setup& setup, const save::Loaded& loaded, const LoadOptions& options, Living living)
    : loaded_(loaded), living_(living) {
  held_.reserve(loaded.tokens.size());
  for (const Recipe& recipe : options.recipes) from_host_.insert(HandleAccess::token(recipe.token));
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

void Rehydration::link_orphan(RootSink& roots, const save::SavedRecipe& recipe) {
  std::vector<Token> held = save::tokens_in_key(recipe.key);
  std::erase(held, recipe.token);
  if (held.empty()) return;
  held_.push_back(roots.hold(recipe.token));
  roots.report({.links = {{recipe.token, std::move(held)}}}, false);
}

std::span<const Token> Rehydration::tokens_of(KindId kind) const {
  return std::ranges::equal_range(loaded_.tokens, kind, {}, &Token::kind);
}

bool Rehydration::involves(KindId kind) const { return living_ == Living::Replace || !tokens_of(kind).empty(); }

Resolved Rehydration::resolve(const ResourceStore& store, const HostContext& context, const save::SavedRecipe& recipe) {
  const auto attempt = [&] { return resolve_recipe(store, context, remap_, recipe.token, recipe.key); };
  try {
    try {
      return attempt();
    } catch (const std::bad_alloc&) {
      return attempt();  // The load cannot go back. But one recipe may ask for more than there is, so only once more.
    }
  } catch (...) {
    insist([&] {
      report_.failures.push_back({HandleAccess::make(recipe.token), "resolve failed: " + current_exception_message()});
    });
    return {};
  }
}

void Rehydration::rebuild(ResourceStore& store, const HostContext& context, const save::SavedRecipe& recipe) {
  Resolved resolved = resolve(store, context, recipe);
  add_token(resolved.resource ? report_.rebound : report_.dead_by_resolve, recipe.token);
  if (!resolved.resource) return;
  insist([&] { held_.push_back(store.restore(recipe.token.id, *resolved.resource)); });
  insist([&] { store.activity().written.push_back(recipe.token.id); });
  for (const Token& token : resolved.named) {
    // A save has the recipe of all that its own recipes name, unless that was dead or ephemeral.
    const bool vouched = std::ranges::binary_search(loaded_.tokens, token) &&
                         (!from_host_.contains(recipe.token) || from_host_.contains(token));
    if (!vouched) insist([&] { unvouched_.insert(token); });
  }
}

void Rehydration::rebind(ResourceStore& store, const HostContext& context) {
  const KindId kind = kind_id(store.kind().name);
  boost::unordered_flat_set<Token> missing;
  // The old resources go first, so that none is destroyed after its recipe has found the same thing again.
  for (const Token& token : tokens_of(kind)) {
    if (living_ == Living::Replace) insist([&] { store.remove(HandleAccess::make(token)); });
    std::optional<Handle> alive;
    insist([&] { alive = store.hold(token.id); });
    if (alive) {
      held_.push_back(std::move(*alive));
      add_token(report_.rebound, token);
    } else {
      insist([&] { missing.insert(token); });
    }
  }
  for (const save::SavedRecipe& recipe : loaded_.recipes) {
    if (missing.erase(recipe.token) > 0) rebuild(store, context, recipe);
  }
  for (const Token& token : tokens_of(kind)) {
    if (missing.contains(token)) add_token(report_.dead_ephemeral, token);
  }
}

RehydrationReport Rehydration::take_report() {
  for (const Token& token : unvouched_) {
    if (!std::ranges::binary_search(loaded_.tokens, token)) add_token(report_.unsaved, token);
  }
  std::erase_if(report_.dead_ephemeral, [&](const Handle& handle) {
    const bool left_out = unvouched_.contains(HandleAccess::token(handle));
    if (left_out) add_token(report_.unsaved, HandleAccess::token(handle));
    return left_out;
  });
  std::ranges::sort(report_.unsaved, {}, HandleAccess::token);
  return std::move(report_);
}

}  // namespace troupe::detail
