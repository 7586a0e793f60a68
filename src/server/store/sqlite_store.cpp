#include <algorithm>

#include <boost/json.hpp>
#include <fmt/core.h>

#include <troupe/error.hpp>

#include "store/backup.hpp"
#include "store/file.hpp"
#include "store/schema.hpp"
#include "store/store.hpp"

namespace troupe::server {
namespace {

/// Keeps other servers off a database.
File claim(const std::filesystem::path& path) {
  File file(path, O_RDWR | O_CREAT);
  if (file.try_lock()) return file;
  throw Error(ErrorCode::Io,
              fmt::format("{} is in use by another server; stop that one, or give another --db", path.string()));
}

Database open_for_writing(const std::filesystem::path& path) {
  set_aside_foreign_log(path);
  Database database(path, SQLITE_OPEN_READWRITE);
  if (database.number("SELECT count(*) FROM sqlite_schema") == 0) create_schema(database);
  check_schema(database, path);
  database.script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -16384; PRAGMA temp_store = MEMORY;"
      "PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 67108864");
  // No handle is in memory now, so those that nothing stored holds are garbage.
  database.run("DELETE FROM handles INDEXED BY handles_unheld WHERE holders = 0");
  // A killed server may have written a commit and not synced it. SQLite recovers that one, so clients will see it.
  File(canonical(path) += "-wal", O_RDONLY).sync();
  return database;
}

std::string tokens_text(const Saved& saved) {
  return saved.tokens.empty() ? "[]" : boost::json::serialize(boost::json::value_from(saved.tokens));
}

Saved saved_at(const Rows& row, int column) {
  return {row.text(column), boost::json::value_to<std::vector<Token>>(boost::json::parse(row.text(column + 1)))};
}

StoredTurn turn_in(const Rows& row) { return {row.number(0), row.text(1), row.text(2)}; }
StoredHandle handle_in(const Rows& row) { return {{row.text(0), row.number(1)}, row.text(2)}; }

class SqliteStore final : public Store {
public:
  explicit SqliteStore(const std::filesystem::path& path)
      : claim_(claim(path)), writer_(open_for_writing(path)), reader_(path, SQLITE_OPEN_READONLY) {}

  void commit(const Batch& batch) override {
    try {
      writer_.run("BEGIN IMMEDIATE");
      for (const std::string& world : batch.new_worlds) writer_.run("INSERT INTO worlds VALUES (?)", world);
      write_flows(batch);
      write_alarms(batch);
      for (const auto& [flow, world] : batch.deleted_flows) writer_.run("DELETE FROM flows WHERE id = ?", flow);
      write_entries(batch);
      write_handles(batch);
      for (const std::string& world : batch.deleted_worlds) writer_.run("DELETE FROM worlds WHERE name = ?", world);
      if (writer_.number("SELECT digest <> ? FROM edition", batch.edition) != 0) {
        writer_.run("UPDATE edition SET digest = ?", batch.edition);
        writer_.run("UPDATE alarms SET time = 0");
      }
      trim_history(batch);
      writer_.run("COMMIT");
    } catch (...) {
      writer_.roll_back();
      throw;
    }
  }

  Totals totals() override {
    return *reader_.query("SELECT worlds, flows, handles, last_flow FROM totals").first([](Rows& row) {
      return Totals{row.number(0), row.number(1), row.number(2), row.number(3)};
    });
  }

  std::vector<std::string> worlds(const std::string& after, std::int64_t limit) override {
    return reader_.query("SELECT name FROM worlds WHERE name > ? ORDER BY name LIMIT ?", after, limit)
        .all([](Rows& row) { return row.text(0); });
  }

  bool has_world(const std::string& world) override {
    return reader_.number("SELECT 1 FROM worlds WHERE name = ?", world) != 0;
  }

  std::map<std::string, Saved> entries(const std::string& world) override {
    std::map<std::string, Saved> found;
    for (Rows row = reader_.query("SELECT name, save, tokens FROM entries WHERE world = ?", world); row.next();)
      found.emplace(row.text(0), saved_at(row, 1));
    return found;
  }

  std::optional<FlowIdentity> identity(FlowNumber flow) override {
    return reader_.query("SELECT world, key, digests FROM flows WHERE id = ?", flow).first([](Rows& row) {
      return FlowIdentity{row.text(0), row.text(1), row.text(2)};
    });
  }

  std::optional<FlowState> state(FlowNumber flow) override {
    return reader_.query("SELECT turn, request, body, status, save, tokens FROM flows WHERE id = ?", flow)
        .first([](Rows& row) { return FlowState{row.text(3), turn_in(row), saved_at(row, 4)}; });
  }

  std::optional<FlowNumber> flow_with_key(const std::string& world, const std::string& key) override {
    return reader_.query("SELECT id FROM flows WHERE world = ? AND key = ? AND key <> ''", world, key)
        .first([](Rows& row) { return row.number(0); });
  }

  std::vector<FlowSummary> flows(const std::string& world, FlowNumber after, std::int64_t limit) override {
    return reader_
        .query("SELECT id, key, status, turn FROM flows WHERE world = ? AND id > ? ORDER BY id LIMIT ?", world, after,
               limit)
        .all([](Rows& row) { return FlowSummary{row.number(0), row.text(1), row.text(2), row.number(3)}; });
  }

  std::vector<InWorld<FlowNumber>> due(WallTime now, std::int64_t limit) override {
    return reader_
        .query("SELECT world, flow FROM alarms CROSS JOIN flows ON id = flow WHERE time <= ? ORDER BY time LIMIT ?",
               now, limit)
        .all([](Rows& row) { return InWorld<FlowNumber>(row.text(0), row.number(1)); });
  }

  std::optional<StoredHandle> handle(const std::string& world, const Token& token) override {
    return reader_
        .query("SELECT kind, id, recipe FROM handles WHERE world = ? AND id = ? AND kind = ?", world, token.second,
               token.first)
        .first(handle_in);
  }

  std::vector<StoredHandle> handles(const std::string& world, std::int64_t after_id, std::int64_t limit) override {
    return reader_
        .query("SELECT kind, id, recipe FROM handles WHERE world = ? AND id > ? ORDER BY id LIMIT ?", world, after_id,
               limit)
        .all(handle_in);
  }

  std::vector<StoredTurn> turns(FlowNumber flow, std::int64_t after, std::int64_t limit) override {
    // The flow's own row has its last turn even when the history no longer does.
    std::vector<StoredTurn> found =
        reader_
            .query(
                "WITH RECURSIVE chain (turn, request, body, previous) AS ("
                "  SELECT flows.turn, flows.request, flows.body, previous"
                "    FROM flows LEFT JOIN history ON position = latest WHERE id = ?1 AND flows.turn > ?2"
                "  UNION ALL SELECT older.turn, older.request, older.body, older.previous"
                "    FROM chain JOIN history AS older ON position = chain.previous WHERE older.turn > ?2 LIMIT ?3)"
                "SELECT * FROM chain",
                flow, after, limit)
            .all(turn_in);
    std::ranges::reverse(found);
    return found;
  }

  std::pair<std::int64_t, std::int64_t> history_span() override {
    return {reader_.number("SELECT min(position) FROM history"), reader_.number("SELECT max(position) FROM history")};
  }

  std::vector<Happening> history(const std::string& world, std::int64_t after, std::int64_t limit) override {
    return reader_
        .query("SELECT position, flow, body FROM history WHERE world = ? AND position > ? ORDER BY position LIMIT ?",
               world, after, limit)
        .all([](Rows& row) { return Happening{row.number(0), row.number(1), row.text(2)}; });
  }

private:
  void write_flows(const Batch& batch) {
    for (const auto& [flow, identity] : batch.identities) {
      writer_.run(
          "INSERT INTO flows (id, world, key, digests) VALUES (?, ?, ?, ?4) ON CONFLICT (id) DO UPDATE SET digests = "
          "?4",
          flow, identity.world, identity.key, identity.digests);
    }
    const WallTime now = wall_now();
    for (const auto& [flow, write] : batch.flows) {
      if (write.turns.empty()) {
        writer_.run("UPDATE flows SET tokens = ?, save = ? WHERE id = ?", tokens_text(write.save), write.save.json,
                    flow);
        continue;
      }
      std::int64_t latest = writer_.number("SELECT latest FROM flows WHERE id = ?", flow);
      for (const StoredTurn& turn : write.turns) {
        writer_.run("INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", now, write.world, flow, latest,
                    turn.number, turn.request, turn.body);
        latest = writer_.last_row();
      }
      const StoredTurn& last = write.turns.back();
      writer_.run(
          "UPDATE flows SET latest = ?, turn = ?, status = ?, request = ?, tokens = ?, body = ?, save = ? WHERE id = ?",
          latest, last.number, write.status, last.request, tokens_text(write.save), last.body, write.save.json, flow);
    }
  }

  void write_alarms(const Batch& batch) {
    for (const auto& [flow, alarm] : batch.alarms) {
      writer_.run("DELETE FROM alarms WHERE flow = ?", flow);
      writer_.run("DELETE FROM waits WHERE flow = ?", flow);
      if (!alarm) continue;
      writer_.run("INSERT INTO alarms SELECT id, ? FROM flows WHERE id = ?", alarm->time, flow);
      for (const std::string& entry : alarm->entries)
        writer_.run("INSERT OR IGNORE INTO waits VALUES (?, ?, ?)", alarm->world, entry, flow);
    }
  }

  void write_entries(const Batch& batch) {
    for (const auto& [place, saved] : batch.entries) {
      const auto& [world, name] = place;
      if (saved) {
        writer_.run("REPLACE INTO entries VALUES (?, ?, ?, ?)", world, name, saved->json, tokens_text(*saved));
      } else {
        writer_.run("DELETE FROM entries WHERE world = ? AND name = ?", world, name);
      }
      writer_.run("REPLACE INTO alarms SELECT flow, 0 FROM waits WHERE world = ? AND entry = ?", world, name);
      writer_.run("DELETE FROM waits WHERE world = ? AND entry = ?", world, name);
    }
  }

  void write_handles(const Batch& batch) {
    for (const auto& [world, handle] : batch.minted) {
      writer_.run("INSERT OR IGNORE INTO handles VALUES (?, ?, ?, ?, ?, 0)", world, handle.token.second,
                  handle.token.first, handle.recipe, handle.announced);
    }
    for (const auto& [place, change] : batch.holders) {
      if (change == 0) continue;
      writer_.run("UPDATE handles SET holders = holders + ? WHERE world = ? AND id = ? AND kind = ?", change,
                  place.first, place.second.second, place.second.first);
    }
    for (const auto& [world, token] : batch.released) {
      writer_.run("DELETE FROM handles WHERE world = ? AND id = ? AND kind = ? AND holders = 0", world, token.second,
                  token.first);
    }
    for (const std::string& world : batch.unloaded_worlds)
      writer_.run("DELETE FROM handles INDEXED BY handles_unheld WHERE world = ? AND holders = 0", world);
  }

  /// Each commit forgets somewhat more than it added. The last row stays, so that positions never repeat.
  void trim_history(const Batch& batch) {
    if (writer_.number("SELECT time < ? FROM history ORDER BY position LIMIT 1", batch.forget_before) == 0) return;
    writer_.run(
        "DELETE FROM history WHERE time < ? AND position <"
        "  min((SELECT min(position) FROM history) + ?, (SELECT max(position) FROM history))",
        batch.forget_before, static_cast<std::int64_t>(64 + 4 * (batch.flows.size() + batch.released.size())));
  }

  File claim_;  // First, because closing it would drop the locks of a connection that was still open.
  Database writer_;
  Database reader_;
};

}  // namespace

std::unique_ptr<Store> Store::open_sqlite(const std::filesystem::path& path) {
  return std::make_unique<SqliteStore>(path);
}

}  // namespace troupe::server
