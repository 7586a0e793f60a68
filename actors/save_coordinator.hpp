#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "actors/world_core.hpp"
#include "core/flow_record.hpp"
#include "core/recipe_search.hpp"
#include "save/writer.hpp"

namespace troupe::actors {

/// Gathers one save from the flows and registries, and answers with it.
///
/// A world stands still only while the coordinator keeps its version, sets a mark and writes to each
/// registry. Every flow writes its state before it handles any message from after the mark, so all that
/// is gathered is of that one moment. The coordinator asks the flows that have nothing else to do, a few
/// at a time, so that steps do not queue behind them.
///
/// Whatever part of a save runs out of memory fails it, and it alone.
class SaveCoordinator final : public Actor, public std::enable_shared_from_this<SaveCoordinator> {
public:
  /// Answers may come before this does.
  struct Begin {
    std::size_t answers = 0;  ///< How many there will be.
    std::uint32_t mark = 0;
    FlowId last_flow{};
  };
  struct FlowWritten {
    FlowId flow;
    Result<save::Piece> piece;
  };
  struct RecipesWritten {
    Result<save::RecipeBook> book;  ///< Empty if the search has the recipes.
    std::unique_ptr<detail::RecipeSearch> search;
  };

  /// The lease may be dropped as soon as this returns.
  static void save_world(const std::shared_ptr<WorldCore>& core, const Lease& lease, save::Purpose purpose,
                         Reply<Save> reply);
  /// Gives the recipes of some tokens, and of all that they lead to. The pass keeps those from being swept meanwhile.
  static void gather_recipes(const std::shared_ptr<WorldCore>& core, Pass pass, std::span<const detail::Token> tokens,
                             Callback<save::RecipeBook> done);

  SaveCoordinator(std::shared_ptr<WorldCore> core, const Permit& permit);

  [[nodiscard]] std::string name() const override { return "save coordinator"; }

  void receive(Begin& begin);
  void receive(FlowWritten& written);
  void receive(RecipesWritten& written);

private:
  /// Runs a part of the work, unless one has failed.
  void attempt(const auto& work);
  void ask_registry(std::size_t index, std::unique_ptr<detail::RecipeSearch> search);
  void go_on();
  void ask_idle_flows();
  void conclude();
  Save assemble();

  std::shared_ptr<WorldCore> core_;
  const std::shared_ptr<const detail::Setup> setup_;
  const std::shared_ptr<const detail::OrphanRecipes> orphans_;
  const Time now_;
  std::optional<Begin> begun_;
  std::size_t answers_ = 0;
  save::RecipeBook book_;
  std::exception_ptr error_;

  // For some tokens.
  Pass pass_;
  std::unique_ptr<detail::RecipeSearch> search_;  // Null while a registry has it.
  Callback<save::RecipeBook> done_;

  // For a world.
  save::Purpose purpose_ = save::Purpose::Storing;
  VersionPtr version_;
  std::vector<SavedCue> cues_;
  std::vector<FlowPtr> to_ask_;
  std::size_t next_to_ask_ = 0;
  std::size_t asked_ = 0;
  std::optional<save::WorldWriter> writer_;
  Reply<Save> reply_;
};

}  // namespace troupe::actors
