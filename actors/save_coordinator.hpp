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
/// is gathered is of that one moment. The coordinator asks the flows that have nothing else to do, a few
/// at a time, so that steps do not queue behind them.
class SaveCoordinator final : public Actor {
public:
  /// Answers may come before this does.
  struct Begin {
    std::size_t answers = 0;  ///< How many there will be.
    std::uint32_t mark = 0;
    FlowId last_flow{};
  };
  struct FlowWritten {
    FlowId flow;
    save::Piece piece;
  };
  struct RecipesWritten {
    save::RecipeBook book;
  };

  /// The lease may be dropped as soon as this returns.
  static void save_world(const std::shared_ptr<WorldCore>& core, const Lease& lease, save::Purpose purpose,
                         Reply<Save> reply);
  /// The pass keeps these tokens' resources from being swept meanwhile.
  static void gather_recipes(const std::shared_ptr<WorldCore>& core, Pass pass, std::vector<detail::Token> tokens,
                             std::function<void(save::RecipeBook)> done);

  SaveCoordinator(std::shared_ptr<WorldCore> core, const Permit& permit);

  [[nodiscard]] std::string name() const override { return "save coordinator"; }

  void receive(Begin& begin);
  void receive(FlowWritten& written);
  void receive(RecipesWritten& written);

private:
  /// Returns how many it has asked.
  static std::size_t ask_registries(const WorldCore& core, const std::shared_ptr<SaveCoordinator>& self,
                                    const std::shared_ptr<const std::vector<detail::Token>>& only);
  void go_on();
  void ask_idle_flows();
  Save assemble(save::Purpose purpose);

  std::shared_ptr<WorldCore> core_;
  const std::shared_ptr<const detail::Setup> setup_;
  const std::shared_ptr<const detail::OrphanRecipes> orphans_;
  std::function<void()> conclude_;
  Pass pass_;
  std::optional<Begin> begun_;
  std::size_t answers_ = 0;
  save::RecipeBook book_;

  // For a world.
  VersionPtr version_;
  std::vector<SavedCue> cues_;
  std::vector<FlowPtr> to_ask_;
  std::size_t next_to_ask_ = 0;
  std::size_t asked_ = 0;
  std::optional<save::WorldWriter> writer_;
  Reply<Save> reply_;
};

}  // namespace troupe::actors
