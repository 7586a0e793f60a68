#include "store/sqlite/writer.hpp"

#include "store/json_list.hpp"
#include "store/sqlite/upkeep.hpp"

namespace troupe::server {

#define TROUPE_COLLECTED " RETURNING world, announced, json_object('$handle', kind, 'id', id, 'recipe', json(recipe))"

SqliteWriter::SqliteWriter(Database& database)
    : database_(database),
      first_position_(database.number("SELECT last_position FROM totals")),
      last_position_(first_position_) {}

void SqliteWriter::write(const Changes& changes) {
  write_stories(changes);
  if (changes.row) write_world(*changes.row);
  // Before the flows, so that deleting one deletes its receipts.
  for (const Receipt& receipt : changes.receipts) {
    database_.run("REPLACE INTO receipts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", receipt.id, now_,
                  changes.deleted ? 0 : changes.world, receipt.flow, receipt.fingerprint, receipt.salt, receipt.status,
                  receipt.body);
    ++receipts_;
  }
  write_history(changes);
  for (const auto& [flow, write] : changes.flows) write_flow(changes.world, flow, write);
  write_entries(changes);
  write_handles(changes);
  for (const auto& pick : changes.picks) ++picks_[pick];
}

void SqliteWriter::write_stories(const Changes& changes) {
  if (const std::optional<StoredStory>& story = changes.story) {
    database_.run("REPLACE INTO stories VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", story->name, story->active, story->latest,
                  list_text(story->earlier), story->activation, story->forced, story->settled, story->file_digest,
                  list_text(story->earlier_files));
  }
  if (const std::optional<StoredVersion>& version = changes.version) {
    database_.run("INSERT INTO versions VALUES (?, ?, ?, ?, ?)", version->story, version->number, version->digest,
                  version->created, version->bundle);
  }
  for (const auto& [digest, places] : changes.places)
    database_.run("INSERT OR IGNORE INTO places VALUES (?, ?)", digest, places);
}

void SqliteWriter::write_world(const StoredWorld& world) {
  const Obstacle obstacle = world.obstacle.value_or(Obstacle());
  database_.run("INSERT INTO worlds (id, name, story) VALUES (?, ?, ?) ON CONFLICT (id) DO NOTHING", world.number,
                world.name, world.story);
  database_.run(
      "UPDATE worlds SET version = ?, places = ?, open = ?, judged = ?, obstacle_flow = ?, obstacle = ?, "
      "judge_again = ?, converting = ? WHERE id = ?",
      world.version, world.places, world.open, world.judged, obstacle.flow, obstacle.reason, world.judge_again,
      world.converting, world.number);
}

void SqliteWriter::write_history(const Changes& changes) {
  latest_.clear();
  for (const HistoryEvent& event : changes.history) {
    if (event.flow == 0) {
      append(changes.world, event);
      continue;
    }
    const auto [latest, first] = latest_.try_emplace(event.flow);
    if (first) latest->second.position = database_.number("SELECT latest FROM flows WHERE id = ?", event.flow);
    latest->second = {append(changes.world, event, latest->second.position), event.turn};
  }
  if (!changes.deleted) return;
  // It belongs to no world, so that it outlasts the erasing of this one.
  HistoryEvent deletion{"world_deleted"};
  deletion.body = *database_.query("SELECT json_object('world', name) FROM worlds WHERE id = ?", changes.world)
                       .first([](Rows& row) { return row.text(0); });
  append(0, deletion);
  database_.run("UPDATE worlds SET name = NULL WHERE id = ?", changes.world);
}

std::int64_t SqliteWriter::append(WorldNumber world, const HistoryEvent& event, std::int64_t previous) {
  database_.run("INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", ++last_position_, now_, world, event.flow,
                previous, event.turn, event.name, event.request, event.body);
  return last_position_;
}

void SqliteWriter::write_flow(WorldNumber world, FlowNumber flow, const FlowWrite& write) {
  if (write.identity) {
    database_.run(
        "INSERT INTO flows (id, world, key, digests, language) VALUES (?, ?, ?, ?4, ?5) "
        "ON CONFLICT (id) DO UPDATE SET digests = ?4, language = ?5",
        flow, world, write.identity->key, write.identity->digests, write.identity->language);
  }
  if (const std::optional<FlowSave>& save = write.save) {
    const LatestTurn latest = latest_[flow];
    database_.run(
        "UPDATE flows SET latest = iif(?1, ?1, latest), turn = iif(?1, ?2, turn), status = ?, version = ?, places = ?, "
        "tokens = ?, save = ? WHERE id = ?",
        latest.position, latest.number, write.status.value(), save->author.version, save->author.places,
        list_text(save->saved.tokens), save->saved.json, flow);
  } else if (write.status) {
    database_.run("UPDATE flows SET status = ? WHERE id = ?", *write.status, flow);
  }
  if (write.earlier) {
    database_.run("DELETE FROM earlier_saves WHERE flow = ?", flow);
    if (const std::optional<FlowSave>& save = *write.earlier) {
      database_.run("INSERT INTO earlier_saves VALUES (?, ?, ?, ?, ?)", flow, save->author.version, save->author.places,
                    list_text(save->saved.tokens), save->saved.json);
    }
  }
  if (write.alarm) write_alarm(world, flow, *write.alarm);
  if (!write.deleted) return;
  database_.run("INSERT INTO erasures SELECT id, latest FROM flows WHERE id = ?", flow);
  database_.run("DELETE FROM flows WHERE id = ?", flow);
}

void SqliteWriter::write_alarm(WorldNumber world, FlowNumber flow, const std::optional<Alarm>& alarm) {
  database_.run("DELETE FROM alarms WHERE flow = ?", flow);
  database_.run("DELETE FROM waits WHERE flow = ?", flow);
  if (!alarm) return;
  database_.run("INSERT INTO alarms VALUES (?, ?, ?)", flow, world, alarm->time);
  for (const std::string& entry : alarm->entries)
    database_.run("INSERT OR IGNORE INTO waits VALUES (?, ?, ?)", world, entry, flow);
}

void SqliteWriter::write_entries(const Changes& changes) {
  for (const auto& [name, saved] : changes.entries) {
    if (saved) {
      database_.run("REPLACE INTO entries VALUES (?, ?, ?, ?)", changes.world, name, list_text(saved->tokens),
                    saved->json);
    } else {
      database_.run("DELETE FROM entries WHERE world = ? AND name = ?", changes.world, name);
    }
    if (raise_some_alarms(database_, changes.world, name))
      database_.run("INSERT OR IGNORE INTO changed_entries VALUES (?, ?)", changes.world, name);
  }
}

void SqliteWriter::write_handles(const Changes& changes) {
  const WorldNumber world = changes.world;
  for (const auto& [token, recipe, announced] : changes.minted) {
    database_.run("INSERT OR IGNORE INTO handles VALUES (?, ?, ?, ?, ?, 0)", world, token.second, token.first, recipe,
                  announced);
  }
  for (const auto& [token, change] : changes.holders) {
    if (change == 0) continue;
    database_.run("UPDATE handles SET holders = holders + ? WHERE world = ? AND id = ? AND kind = ?", change, world,
                  token.second, token.first);
  }
  for (const auto& [kind, id] : changes.released) {
    announce_collected(
        database_.query("DELETE FROM handles WHERE world = ? AND id = ? AND kind = ? AND holders = 0" TROUPE_COLLECTED,
                        world, id, kind));
  }
  if (!changes.all_released) return;
  announce_collected(database_.query(
      "DELETE FROM handles INDEXED BY handles_unheld WHERE world = ? AND holders = 0" TROUPE_COLLECTED, world));
}

void SqliteWriter::collect_all_handles() {
  announce_collected(
      database_.query("DELETE FROM handles INDEXED BY handles_unheld WHERE holders = 0" TROUPE_COLLECTED));
}

void SqliteWriter::announce_collected(SqliteRows deleted) {
  while (deleted.next()) {
    if (deleted.flag(1)) append(deleted.number(0), {"collected", deleted.text(2)});
  }
}

std::size_t SqliteWriter::finish() {
  for (const auto& [choice, count] : picks_) {
    database_.run("INSERT INTO picks VALUES (?, ?, ?3) ON CONFLICT DO UPDATE SET count = count + ?3", choice.first,
                  choice.second, count);
  }
  if (last_position_ != first_position_) database_.run("UPDATE totals SET last_position = ?", last_position_);
  return static_cast<std::size_t>(last_position_ - first_position_) + receipts_;
}

}  // namespace troupe::server
