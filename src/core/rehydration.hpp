#pragma once

#include <span>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>

#include "core/loaded_state.hpp"
#include "core/recipes.hpp"

namespace troupe::detail {

/// One load's dealings with the registries. It keeps the tokens that it rebinds alive until it is destroyed.
class Rehydration {
public:
  /// What to do with a resource that is alive under one of the save's tokens.
  enum class Living : std::uint8_t { Keep, Replace };

  /// Throws under `StrictKinds`. Nothing after that can fail the load, or throws. `loaded` must outlive it.
  Rehydration(const Setup& setup, const save::Loaded& loaded, const LoadOptions& options, Living living);

  /// Has a recipe of an unregistered kind keep what it holds alive, as its resource would.
  void link_orphan(RootSink& roots, const save::SavedRecipe& recipe);

  /// Whether a registry has anything to do.
  [[nodiscard]] bool involves(KindId kind) const;
  /// For each kind in turn, where its store may be touched.
  void rebind(ResourceStore& store, const HostContext& context);
  RehydrationReport take_report();

private:
  [[nodiscard]] std::span<const Token> tokens_of(KindId kind) const;
  Resolved resolve(const ResourceStore& store, const HostContext& context, const save::SavedRecipe& recipe);
  void rebuild(ResourceStore& store, const HostContext& context, const save::SavedRecipe& recipe);

  const save::Loaded& loaded_;
  Living living_;
  HandleEntityRemap remap_;
  std::vector<Handle> held_;
  boost::unordered_flat_set<Token> from_host_;  // Those that `LoadOptions::recipes` speaks of.
  boost::unordered_flat_set<Token> unvouched_;  // Held by a resource, and perhaps left out when it was stored.
  RehydrationReport report_;
};

}  // namespace troupe::detail
