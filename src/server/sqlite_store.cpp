#include <algorithm>
#include <cerrno>
#include <cstring>

#include <boost/json.hpp>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <troupe/error.hpp>

#include "embedded.hpp"
#include "server.hpp"
#include "sqlite.hpp"
#include "store.hpp"

namespace troupe::server {
namespace {

constexpr std::int64_t application_id = 0x54727065;  // "Trpe"
constexpr std::int64_t schema_version = 1;

/// An open file. One that it creates is for its owner alone, since it will hold players' state.
class File {
public:
  File(const std::filesystem::path& path, int flags) : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, 0600)) {
    if (descriptor_ < 0) throw Error(ErrorCode::Io, fmt::format("{}: {}", path.string(), std::strerror(errno)));
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { ::close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }

private:
  int descriptor_;
};

/// A server's claim on a database. It is a `flock`, so it ends with the process and leaves SQLite's own locks be.
class Claim {
public:
  explicit Claim(const std::filesystem::path& path) : file_(path, O_RDWR | O_CREAT) {
    if (::flock(file_.descriptor(), LOCK_EX | LOCK_NB) == 0) return;
    throw Error(ErrorCode::Io,
                fmt::format("{} is in use by another server; stop that one, or give another --db", path.string()));
  }

private:
  File file_;
};

void check_schema(Database& database, const std::filesystem::path& path) {
  if (database.number("PRAGMA application_id") != application_id)
    throw Error(ErrorCode::Io, fmt::format("{} is not a Troupe database; name another file", path.string()));
  if (const std::int64_t version = database.number("PRAGMA user_version"); version != schema_version) {
    throw Error(ErrorCode::Io, fmt::format("{} has schema version {}, and this Troupe reads version {}; upgrade Troupe",
                                           path.string(), version, schema_version));
  }
}

Database open_for_writing(const std::filesystem::path& path) {
  Database database(path, SQLITE_OPEN_READWRITE);
  if (database.number("SELECT count(*) FROM sqlite_schema") == 0) {
    database.script(fmt::format("BEGIN; {} PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT",
                                embedded::schema_sql, application_id, schema_version)
                        .c_str());
  }
  check_schema(database, path);
  database.script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -16384; PRAGMA temp_store = MEMORY;"
      "PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 67108864");
  // No handle is in memory now, so those that nothing stored holds are garbage.
  database.run("DELETE FROM handles WHERE holders = 0");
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
      : claim_(path), writer_(open_for_writing(path)), reader_(path, SQLITE_OPEN_READONLY) {}

  void commit(const Batch& batch) override {
    try {
      writer_.run("BEGIN IMMEDIATE");
      for (const std::string& world : batch.new_worlds) writer_.run("INSERT INTO worlds VALUES (?)", world);
      write_flows(batch);
      write_entries(batch);
      write_handles(batch);
      for (const std::string& world : batch.deleted_worlds) writer_.run("DELETE FROM worlds WHERE name = ?", world);
      if (batch.all_alarms_due)
        writer_.script("UPDATE alarms SET time = 0; INSERT OR IGNORE INTO alarms SELECT flow, 0 FROM waits");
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

  std::vector<Happening> history(const std::string& world, std::int64_t after, std::int64_t through) override {
    return reader_
        .query("SELECT position, flow, body FROM history WHERE position > ? AND position <= ? AND world = ?", after,
               through, world)
        .all([](Rows& row) { return Happening{row.number(0), row.number(1), row.text(2)}; });
  }

private:
  void write_flows(const Batch& batch) {
    for (const auto& [flow, identity] : batch.identities) {
      writer_.run(
          "INSERT INTO flows (id, world, key, digests) VALUES (?, ?, ?, ?4) ON CONFLICT (id) DO UPDATE SET digests = ?4",
          flow, identity.world, identity.key, identity.digests);
    }
    const WallTime now = wall_now();
    for (const auto& [flow, write] : batch.flows) {
      std::int64_t latest = writer_.number("SELECT latest FROM flows WHERE id = ?", flow);
      for (const StoredTurn& turn : write.turns) {
        writer_.run("INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", now, write.world, flow, latest,
                    turn.number, turn.request, turn.body);
        latest = writer_.last_row();
      }
      const FlowState& state = write.state;
      writer_.run(
          "UPDATE flows SET latest = ?, turn = ?, status = ?, request = ?, tokens = ?, body = ?, save = ? WHERE id = ?",
          latest, state.turn.number, state.status, state.turn.request, tokens_text(state.save), state.turn.body,
          state.save.json, flow);
    }
    for (const auto& [flow, alarm] : batch.alarms) {
      writer_.run("DELETE FROM alarms WHERE flow = ?", flow);
      writer_.run("DELETE FROM waits WHERE flow = ?", flow);
      if (alarm.time) writer_.run("INSERT INTO alarms VALUES (?, ?)", flow, *alarm.time);
      for (const std::string& entry : alarm.entries)
        writer_.run("INSERT OR IGNORE INTO waits VALUES (?, ?, ?)", alarm.world, entry, flow);
    }
    for (const auto& [flow, world] : batch.deleted_flows) writer_.run("DELETE FROM flows WHERE id = ?", flow);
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

  Claim claim_;  // First, because closing it would drop the locks of a connection that was still open.
  Database writer_;
  Database reader_;
};

}  // namespace

std::unique_ptr<Store> Store::open_sqlite(const std::filesystem::path& path) {
  return std::make_unique<SqliteStore>(path);
}

void back_up(const std::filesystem::path& database, const std::filesystem::path& copy) {
  Database source(database, SQLITE_OPEN_READONLY);
  check_schema(source, database);
  if (exists(copy)) throw Error(ErrorCode::Io, fmt::format("{} exists already; name a new file", copy.string()));
  // The copy gets its name only when it is whole.
  const std::filesystem::path partial = absolute(copy) += ".partial";
  const File file(partial, O_WRONLY | O_CREAT | O_TRUNC);
  const auto sync = [&](const File& synced) {
    if (::fsync(synced.descriptor()) != 0)
      throw Error(ErrorCode::Io, fmt::format("{}: {}", copy.string(), std::strerror(errno)));
  };
  try {
    source.run("VACUUM INTO ?", partial.string());
    sync(file);
  } catch (const Error&) {
    remove(partial);
    throw;
  }
  rename(partial, copy);
  sync(File(partial.parent_path(), O_RDONLY));
}

}  // namespace troupe::server
