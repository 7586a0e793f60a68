#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>

#include "store/changes.hpp"
#include "store/postgres/bulk.hpp"

namespace troupe::server {

/// Turns the changes of one commit into one statement for each kind of change, however many worlds made them.
class CommitStatements {
public:
  CommitStatements();

  /// How many positions in the history `queue_on` takes for these.
  static std::int64_t positions_needed(const Changes& changes);
  /// No world may be in the batch twice. `positions` rise.
  void queue_on(PostgresConnection& connection, std::span<const Changes* const> batch,
                std::span<const std::int64_t> positions);

private:
  struct LatestTurn {
    std::optional<std::int64_t> position;
    std::optional<std::int64_t> number;
  };

  void add_stories(const Changes& changes);
  void add_world(const Changes& changes);
  void add_flow(WorldNumber world, FlowNumber flow, const FlowWrite& write);
  void add_entries(const Changes& changes);
  void add_handles(const Changes& changes);
  void add_receipts_and_picks(std::span<const Changes* const> batch);

  std::span<const std::int64_t>::iterator next_position_;
  std::unordered_map<FlowNumber, LatestTurn> latest_;  // For the flows that the changes in hand give a turn.

  // In the order that they run.
  BulkStatement stories_, versions_, places_, worlds_, receipts_, history_, deleted_worlds_;
  BulkStatement whole_flows_, changed_flows_, dropped_earlier_, earlier_, dropped_alarms_, alarms_, waits_,
      deleted_flows_;
  BulkStatement entries_, deleted_entries_, changed_entries_, minted_, holders_, released_, all_released_, picks_;
};

}  // namespace troupe::server
