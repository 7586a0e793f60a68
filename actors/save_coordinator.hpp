#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/world_core.hpp"
#include "core/flow_record.hpp"
#include "core/rehydration.hpp"

namespace troupe::actors {

/// Gathers one save from the flows and registries, and answers with it.
///
/// A world stands still only while the coordinator keeps its version, sets a mark and writes to each
/// registry. Every flow writes its state before it handles any message from after the mark, so all that
/// is gathered is of that one moment. The coordinator prods the flows that have nothing else to do, a few
/// at a time, so that steps do not queue behind them.
class SaveCoordinator final : public Actor, public std::enable_shared_from_this<SaveCoordinator> {
public:
  struct Begin {};
  struct FlowWritten {
    FlowId flow;
    save::Piece piece;
  };
  struct RecipesWritten {
    save::RecipeBook book;
  };

  /// With the lease, which may be dropped as soon as this returns.
  static void save_world(const std::shared_ptr<WorldCore>& core, Recipes recipes, Reply<Save> reply);
  /// The pass keeps these tokens' resources from being swept meanwhile.
  static void gather_recipes(const std::shared_ptr<WorldCore>& core, Pass pass, std::vector<detail::Token> tokens,
                             std::function<void(save::RecipeBook)> done);

  explicit SaveCoordinator(std::shared_ptr<WorldCore> core);

  [[nodiscard]] std::string name() const override { return "save coordinator"; }
  [[nodiscard]] std::uint32_t mark() const { return mark_; }
  /// On the flow's own actor.
  void write(const detail::FlowRecord& flow);

  void receive(Begin& begin);
  void receive(FlowWritten& written);
  void receive(RecipesWritten& written);

private:
  void ask_registries(const std::shared_ptr<const std::vector<detail::Token>>& only);
  void prod_flows();
  void end_if_complete();
  Save assemble();

  std::shared_ptr<WorldCore> core_;
  const std::shared_ptr<const detail::Setup> setup_;
  const std::shared_ptr<const detail::OrphanRecipes> orphans_;
  std::function<void()> conclude_;
  Pass pass_;
  std::size_t awaited_ = 1;  // Messages, counting `Begin`.
  save::RecipeBook book_;

  // For a world.
  VersionPtr version_;
  std::uint32_t mark_ = 0;
  FlowId last_flow_{};
  std::vector<FlowPtr> to_prod_;
  std::size_t next_to_prod_ = 0;
  std::size_t prodded_ = 0;
  std::optional<save::WorldWriter> writer_;
  Reply<Save> reply_;
};

}  // namespace troupe::actors
