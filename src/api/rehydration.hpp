#pragma once

// What saving and loading do to resources and to a world's state. Direct worlds and actors share all of this.

#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "api/resource_store.hpp"
#include "api/setup.hpp"
#include "save/reader.hpp"

namespace troupe::detail {

inline save::Stage stage_of(const Setup& setup) { return {setup.story.data().identities(), setup.rules}; }

/// Asks a kind for the recipes of some of its live resources, or of all. What it throws is a failure in the book.
save::RecipeBook recipes_in(const ResourceStore& store, const HostContext& context, const std::vector<Token>* only);

/// Asks a kind to rebuild a resource from its recipe. Throws what the kind does.
std::optional<ErasedResource> resolve_recipe(const ErasedKind& kind, const HostContext& context,
                                             HandleEntityRemap& remap, std::string_view key);

/// Recipes of kinds that the world has not registered, kept for its later saves. Any thread may use it.
class OrphanRecipes {
public:
  void keep(const save::SavedRecipe& recipe);
  [[nodiscard]] save::RecipeBook of(std::span<const Token> tokens) const;

private:
  mutable std::mutex mutex_;
  std::map<Token, std::pair<std::size_t, std::string>> recipes_;  // Each with its place in the order kept.
};

/// One load's dealings with the registries. It keeps the tokens that it rebinds alive until it is destroyed.
class Rehydration {
public:
  /// What to do with a resource that is alive under one of the save's tokens.
  enum class Living : std::uint8_t { Keep, Replace };

  /// Throws under `StrictKinds`. Nothing after that can fail the load. `loaded` must outlive it.
  Rehydration(const Setup& setup, const save::Loaded& loaded, const LoadOptions& options, Living living);

  /// Whether a registry has anything to do.
  [[nodiscard]] bool involves(KindId kind) const;
  /// For each kind in turn, where its store may be touched.
  void rebind(ResourceStore& store, const HostContext& context);
  /// Passes on the recipes that no kind took, and gives the report.
  RehydrationReport finish(OrphanRecipes& orphans);

private:
  [[nodiscard]] std::span<const Token> tokens_of(KindId kind) const;
  std::optional<ErasedResource> resolve(const ErasedKind& kind, const HostContext& context,
                                        const save::SavedRecipe& recipe);

  const Setup& setup_;
  const save::Loaded& loaded_;
  Living living_;
  HandleEntityRemap remap_;
  std::vector<Handle> held_;
  RehydrationReport report_;
};

/// A world's state, replaced by a load.
struct WorldSwap {
  /// Every World cell counts as written by a flow, in one commit.
  WorldSwap(const vm::Rules& rules, vm::WorldState& world, std::span<const save::CellValue> loaded);

  std::vector<vm::Change> changes;  ///< From a version of defaults to the new state.
  RootChange roots;
};

/// Takes a loaded flow's state for a world that is at `sequence`. Stale choices are checked again when picked.
inline vm::FlowState settled(save::LoadedFlow& flow, std::uint64_t sequence) {
  flow.state.offered_at = flow.stale ? 0 : sequence;
  return std::move(flow.state);
}

/// A cell's value in a scope's state. A counter's is an int.
vm::Value cell_value(const vm::Rules& rules, const vm::State& state, vm::Cell cell);

}  // namespace troupe::detail
