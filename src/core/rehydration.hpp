#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/loaded_state.hpp"
#include "core/recipes.hpp"

namespace troupe::detail {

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
  RehydrationReport take_report() { return std::move(report_); }

private:
  [[nodiscard]] std::span<const Token> tokens_of(KindId kind) const;
  std::optional<ErasedResource> resolve(const ErasedKind& kind, const HostContext& context,
                                        const save::SavedRecipe& recipe);

  const save::Loaded& loaded_;
  Living living_;
  HandleEntityRemap remap_;
  std::vector<Handle> held_;
  RehydrationReport report_;
};

}  // namespace troupe::detail
