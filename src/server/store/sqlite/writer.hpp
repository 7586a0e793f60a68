#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>

#include "store/changes.hpp"
#include "store/sqlite/database.hpp"

namespace troupe::server {

/// Writes changes within one transaction.
class SqliteWriter {
public:
  explicit SqliteWriter(Database& database);

  void write(const Changes& changes);
  /// Collects the handles that nothing stored holds, in every world. None may be in memory.
  void collect_all_handles();
  /// Writes what has been counted. Gives how many rows were added that will expire.
  std::size_t finish();

private:
  struct LatestTurn {
    std::int64_t position = 0;
    std::int64_t number = 0;
  };

  void write_stories(const Changes& changes);
  void write_world(const StoredWorld& world);
  void write_history(const Changes& changes);
  void write_flow(WorldNumber world, FlowNumber flow, const FlowWrite& write);
  void write_alarm(WorldNumber world, FlowNumber flow, const std::optional<Alarm>& alarm);
  void write_entries(const Changes& changes);
  void write_handles(const Changes& changes);
  void announce_collected(SqliteRows deleted);
  /// Gives the event's position.
  std::int64_t append(WorldNumber world, const HistoryEvent& event, std::int64_t previous = 0);

  Database& database_;
  const WallTime now_ = wall_now();
  const std::int64_t first_position_;
  std::int64_t last_position_;
  std::size_t receipts_ = 0;
  std::unordered_map<FlowNumber, LatestTurn> latest_;  // For the flows that the changes in hand give a turn.
  std::map<std::pair<std::string, std::string>, std::int64_t> picks_;
};

}  // namespace troupe::server
