#pragma once

#include <algorithm>
#include <cstdint>
#include <memory_resource>
#include <set>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>

#include <troupe/save.hpp>

#include "save/identities.hpp"
#include "save/recipe_book.hpp"
#include "save/tables.hpp"
#include "vm/flow_state.hpp"
#include "vm/rules.hpp"

namespace troupe::save {

/// A story as one world runs it.
struct Stage {
  const Identities& identities;
  const vm::Rules& rules;
};

/// A `SaveState` as a JSON object that is not yet closed, and what it refers to.
struct Piece {
  std::string json;
  boost::container::small_vector<Mention, 64> mentions;
  std::vector<std::shared_ptr<const Tables>> earlier;  ///< For what it carries.
  std::vector<vm::Token> tokens;                       ///< Sorted and distinct.
};

struct FlowView {
  FlowId id;
  std::string_view key;
  const vm::FlowState& state;
};

/// A flow that is saved by itself.
Piece write_flow(const Stage& stage, const FlowView& flow);
/// A flow in a world's save. `last_flow_write` is the world's, at the moment of the save.
Piece write_flow_of_world(const Stage& stage, const FlowView& flow, std::uint64_t last_flow_write);

/// Gathers a world's flows, in any order, and then writes the world around them.
class WorldWriter {
public:
  explicit WorldWriter(const Stage& stage);

  void add(FlowId id, const Piece& flow);
  [[nodiscard]] std::size_t flow_count() const { return flows_.size(); }
  /// `spawned` is the greatest id ever given.
  Piece write(const vm::State& world, std::uint64_t spawned);

private:
  Stage stage_;
  std::pmr::monotonic_buffer_resource memory_;
  std::vector<std::pair<FlowId, std::string_view>> flows_;
  boost::unordered_flat_set<std::pair<MarkId, align::Need>> mentions_;
  std::set<std::shared_ptr<const Tables>> earlier_;
  std::vector<vm::Token> tokens_;
};

enum class Purpose : std::uint8_t {
  Storing,    ///< It has as much of the outline as its places need, and must load under the default limits.
  Reloading,  ///< It never leaves the process, and has the whole outline.
};

/// Adds the tables that stand beside a piece. Only the recipes that its tokens lead to are kept. Throws `Limit`.
Save finish(const Identities& identities, Piece piece, const RecipeBook& book = {}, Purpose purpose = Purpose::Storing);

/// The entry that holds one World cell, and its name.
std::pair<std::string, Save> write_entry(const Stage& stage, vm::Cell cell, const vm::Value& value);
std::pair<std::string, Save> write_spawned_entry(const Identities& identities, std::uint64_t spawned);
std::pair<std::string, Save> write_carried_entry(const Stage& stage, const std::shared_ptr<const vm::Carried>& carried);

void sort_distinct(auto& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace troupe::save
