#include "store/sqlite/upkeep.hpp"

#include <array>
#include <chrono>

namespace troupe::server {
namespace {

constexpr std::chrono::milliseconds upkeep_time{10};
constexpr std::int64_t rows_at_once = 256;

// Each of these takes one small step, and gives whether there was one to take.

bool erase_flow_turns(Database& database) {
  const FlowNumber flow = database.number("SELECT flow FROM erasures");
  if (flow == 0) return false;
  std::int64_t position = database.number("SELECT latest FROM erasures WHERE flow = ?", flow);
  for (std::int64_t count = 0; count < rows_at_once && position != 0; ++count)
    position = database.number("DELETE FROM history WHERE position = ? RETURNING previous", position);
  database.run("UPDATE erasures SET latest = ? WHERE flow = ?", position, flow);
  database.run("DELETE FROM erasures WHERE flow = ? AND latest = 0", flow);
  return true;
}

bool erase_world_rows(Database& database) {
  // Fewer flows go at once, since each takes its transcript with it.
  static constexpr std::array steps{
      "DELETE FROM history WHERE position IN (SELECT position FROM history WHERE world = ?1 LIMIT ?2)",
      "DELETE FROM flows WHERE id IN (SELECT id FROM flows WHERE world = ?1 LIMIT ?2 / 16)",
      "DELETE FROM entries WHERE world = ?1 AND name IN (SELECT name FROM entries WHERE world = ?1 LIMIT ?2)",
      "DELETE FROM handles WHERE world = ?1 AND id IN (SELECT id FROM handles WHERE world = ?1 LIMIT ?2)",
      "DELETE FROM receipts WHERE rowid IN (SELECT rowid FROM receipts WHERE world = ?1 LIMIT ?2)"};
  const WorldNumber world = database.number("SELECT id FROM worlds WHERE name IS NULL");
  if (world == 0) return false;
  for (const char* step : steps) {
    database.run(step, world, rows_at_once);
    if (database.rows_changed() > 0) return true;
  }
  database.run("DELETE FROM worlds WHERE id = ?", world);
  return true;
}

bool raise_alarms_left(Database& database) {
  const auto changed = database.query("SELECT world, entry FROM changed_entries").first([](Rows& row) {
    return std::pair(row.number(0), row.text(1));
  });
  if (changed && !raise_some_alarms(database, changed->first, changed->second))
    database.run("DELETE FROM changed_entries WHERE world = ? AND entry = ?", changed->first, changed->second);
  return changed.has_value();
}

bool expire_history(Database& database, WallTime before, std::int64_t transcript_turns) {
  if (database.number("SELECT time < ? FROM history ORDER BY position LIMIT 1", before) == 0) return false;
  const std::int64_t last = database.number(
      "SELECT max(position) FROM (SELECT position, time FROM history ORDER BY position LIMIT ?) WHERE time < ?",
      rows_at_once, before);
  database.run(
      "INSERT INTO transcripts SELECT flow, h.turn, request, body FROM history AS h CROSS JOIN flows ON id = flow "
      "WHERE position <= ? AND h.turn > flows.turn - ?",
      last, transcript_turns);
  database.run(
      "DELETE FROM transcripts WHERE rowid IN (SELECT t.rowid FROM flows CROSS JOIN transcripts AS t ON t.flow = id "
      "WHERE id IN (SELECT flow FROM history WHERE position <= ?) AND t.turn <= flows.turn - ?)",
      last, transcript_turns);
  database.run(
      "UPDATE worlds SET forgotten = expired.last FROM "
      "(SELECT world, max(position) AS last FROM history NOT INDEXED WHERE position <= ? GROUP BY world) AS expired "
      "WHERE id = expired.world",
      last);
  database.run("UPDATE totals SET forgotten = ?", last);
  database.run("DELETE FROM history WHERE position <= ?", last);
  return true;
}

bool expire_receipts(Database& database, WallTime before) {
  if (database.number("SELECT time < ? FROM receipts ORDER BY rowid LIMIT 1", before) == 0) return false;
  database.run("DELETE FROM receipts WHERE rowid IN (SELECT rowid FROM receipts ORDER BY rowid LIMIT ?) AND time < ?",
               rows_at_once, before);
  return true;
}

}  // namespace

bool raise_some_alarms(Database& database, WorldNumber world, const std::string& entry) {
  const std::vector<FlowNumber> flows =
      database.query("SELECT flow FROM waits WHERE world = ? AND entry = ? LIMIT ?", world, entry, rows_at_once)
          .numbers();
  for (const FlowNumber flow : flows) {
    database.run("UPDATE alarms SET time = 0 WHERE flow = ?", flow);
    database.run("DELETE FROM waits WHERE flow = ?", flow);
  }
  return std::ssize(flows) == rows_at_once;
}

Committed keep_up(Database& database, const Retention& retention, WallTime now, std::size_t added) {
  const auto deadline = std::chrono::steady_clock::now() + upkeep_time;
  Committed left;
  for (std::size_t expired = 0; expired <= added || std::chrono::steady_clock::now() < deadline;
       expired += rows_at_once) {
    left.erasing = erase_flow_turns(database);
    left.erasing |= erase_world_rows(database);
    left.upkeep = left.erasing;
    left.upkeep |= raise_alarms_left(database);
    left.upkeep |= expire_history(database, now - retention.history, retention.transcript_turns);
    left.upkeep |= expire_receipts(database, now - retention.receipts);
    if (!left.upkeep) break;
  }
  return left;
}

}  // namespace troupe::server
